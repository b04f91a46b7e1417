#include "support/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "support/handle.h"

namespace nodeledger {
namespace {

constexpr std::size_t kLargestFile = 1ULL << 30U;

std::chrono::system_clock::time_point ToTime(const timespec& time) {
  return std::chrono::system_clock::time_point(std::chrono::seconds(time.tv_sec) +
                                               std::chrono::nanoseconds(time.tv_nsec));
}

bool IsFolderEntry(DIR* folder, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  struct stat status {};
  return fstatat(dirfd(folder), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace

std::string JoinPath(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty()) return std::string(a.empty() ? b : a);
  if (a.ends_with('/')) a.remove_suffix(1);
  if (b.starts_with('/')) b.remove_prefix(1);
  return std::string(a).append("/").append(b);
}

std::string FolderOf(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

void ThrowErrno(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

std::string ReadAll(int fd, const std::string& name) {
  const auto refuse_if_large = [&name](std::size_t size) {
    if (size > kLargestFile) throw std::system_error(EFBIG, std::generic_category(), name + " is over 1 GiB");
  };
  std::string text;
  std::array<char, 16384> buffer;  // NOLINT(*-member-init): filled by read
  while (true) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count == 0) return text;
    if (count < 0 && errno != EINTR) ThrowErrno("cannot read " + name);
    if (count < 0) continue;
    // Most files are smaller than the buffer, and are spared this system call.
    if (struct stat status{}; text.empty() && count == std::ssize(buffer) && fstat(fd, &status) == 0) {
      refuse_if_large(status.st_size);
      text.reserve(status.st_size);
    }
    refuse_if_large(text.size() + count);
    text.append(buffer.data(), count);
  }
}

std::string ReadFile(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) ThrowErrno("cannot read " + path);
  return ReadAll(file.get(), path);
}

std::optional<std::string> TryReadFile(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  try {
    return ReadAll(file.get(), path);
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

void WriteAll(const UniqueFd& file, const std::string& name, std::string_view text) {
  if (!file) ThrowErrno("cannot write " + name);
  while (!text.empty()) {
    const ssize_t count = write(file.get(), text.data(), text.size());
    if (count < 0 && errno != EINTR) ThrowErrno("cannot write " + name);
    if (count > 0) text.remove_prefix(count);
  }
}

void ReplaceFile(const std::string& path, std::string_view text) {
  const std::string draft = path + ".new";
  const UniqueFd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0644));
  WriteAll(file, path, text);
  if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) ThrowErrno("cannot write " + path);
}

void ThrowIfExhausted(const std::string& path) {
  if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) ThrowErrno("cannot open " + path);
}

UniqueFd OpenFolder(int parent, const std::string& path) {
  UniqueFd folder(openat(parent, path.empty() ? "." : path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) ThrowIfExhausted(path);
  return folder;
}

std::vector<FolderEntry> ListFolder(int parent, const std::string& path) {
  UniqueFd fd = OpenFolder(parent, path);
  const Handle<DIR, closedir> folder(fd ? fdopendir(fd.get()) : nullptr);
  if (!folder) return {};
  fd.Release();
  std::vector<FolderEntry> entries;
  while (const dirent* entry = readdir(folder.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({std::string(name), IsFolderEntry(folder.get(), *entry)});
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::vector<FolderEntry> ListFolder(const std::string& path) { return ListFolder(AT_FDCWD, path); }

std::vector<std::string> ListSubfolders(int parent, const std::string& path) {
  std::vector<std::string> names;
  for (FolderEntry& entry : ListFolder(parent, path)) {
    if (entry.is_folder) names.push_back(std::move(entry.name));
  }
  return names;
}

std::vector<std::string> FindFiles(const std::string& folder, const std::vector<std::string_view>& endings) {
  std::vector<std::string> found;
  for (const FolderEntry& entry : ListFolder(folder)) {
    if (entry.name.starts_with('.')) continue;
    const std::string path = JoinPath(folder, entry.name);
    if (entry.is_folder) {
      std::ranges::move(FindFiles(path, endings), std::back_inserter(found));
    } else if (std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); })) {
      found.push_back(path);
    }
  }
  return found;
}

std::optional<FileStatus> StatusOf(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{status.st_ino, ToTime(status.st_ctim), ToTime(status.st_mtim), S_ISDIR(status.st_mode),
                    status.st_nlink == 0};
}

bool IsFolder(const std::string& path) {
  const std::optional<FileStatus> status = StatusOf(path);
  return status && status->is_folder;
}

}  // namespace nodeledger
