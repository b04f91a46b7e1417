#include "support/output_file.h"

#include <fcntl.h>

#include <filesystem>

#include "support/files.h"

namespace nodeledger {

bool IsStandardOutput(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdout" || std::filesystem::equivalent(path, "/dev/stdout", ignored);
}

void WriteOutput(const std::string& path, const std::function<void(UniqueFd fd, const std::string& name)>& write) {
  if (IsStandardOutput(path)) return write(UniqueFd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)), "to standard output");
  std::error_code error;
  if (std::filesystem::is_other(path, error)) return write(UniqueFd(open(path.c_str(), O_WRONLY | O_CLOEXEC)), path);
  // A new file, because an old one would keep its mode and its readers.
  const std::string target = std::filesystem::exists(path, error) ? std::filesystem::canonical(path).string() : path;
  std::string draft = target + ".XXXXXX";
  try {
    write(UniqueFd(mkostemp(draft.data(), O_CLOEXEC)), path);
    if (rename(draft.c_str(), target.c_str()) != 0) ThrowErrno("cannot write " + path);
  } catch (const std::system_error&) {
    std::filesystem::remove(draft, error);
    throw;
  }
}

void WriteOutputText(const std::string& path, std::string_view text) {
  WriteOutput(path, [text](const UniqueFd& fd, const std::string& name) { WriteAll(fd, name, text); });
}

}  // namespace nodeledger
