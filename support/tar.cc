#include "support/tar.h"

#include <fmt/format.h>
#include <tar.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "support/files.h"
#include "support/handle.h"
#include "support/output_file.h"
#include "support/text.h"

namespace nodeledger {
namespace {

namespace fs = std::filesystem;
using GzFile = Handle<gzFile_s, gzclose>;

constexpr std::size_t kBlock = 512;
constexpr std::size_t kPiece = 256 * kBlock;
constexpr std::size_t kLongestPath = 4096;
constexpr char kGnuLongName = 'L';
constexpr char kPaxHeader = 'x';

struct Field {
  std::size_t offset;
  std::size_t size;

  [[nodiscard]] std::string_view In(std::string_view header) const {
    const std::string_view text = header.substr(offset, size);
    return text.substr(0, text.find('\0'));
  }
  void Set(std::string& header, std::string_view text) const { text.copy(&header[offset], size); }
};
constexpr Field kName{0, 100};
constexpr Field kMode{100, 8};
constexpr Field kSize{124, 12};
constexpr Field kChecksum{148, 8};
constexpr Field kType{156, 1};
constexpr Field kMagic{257, 8};
constexpr Field kPrefix{345, 155};

std::size_t Padded(std::size_t size) { return (size + kBlock - 1) / kBlock * kBlock; }

std::size_t ChecksumOf(std::string header) {
  kChecksum.Set(header, "        ");
  return std::accumulate(header.begin(), header.end(), std::size_t(),
                         [](std::size_t sum, char c) { return sum + static_cast<unsigned char>(c); });
}

std::string Entry(const std::string& name, char type, const std::string& content) {
  std::string header(kBlock, '\0');
  kName.Set(header, name);
  kMode.Set(header, type == DIRTYPE ? "0000755" : "0000644");
  kSize.Set(header, fmt::format("{:011o}", content.size()));
  kType.Set(header, {&type, 1});
  kMagic.Set(header, "ustar  ");
  kChecksum.Set(header, fmt::format("{:06o}", ChecksumOf(header)));
  const std::string long_name =
      name.size() > kName.size && type != kGnuLongName ? Entry("././@LongLink", kGnuLongName, name + '\0') : "";
  return long_name + header + content + std::string(Padded(content.size()) - content.size(), '\0');
}

std::optional<std::size_t> ReadOctal(std::string_view text) {
  text = Trim(text);
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 8);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

class Unpacker {
 public:
  // With an empty `folder`, it only checks the archive.
  Unpacker(const std::string& path, fs::path folder) : file_(gzopen(path.c_str(), "rbe")), folder_(std::move(folder)) {
    if (!file_) ThrowErrno("cannot be read");
    gzbuffer(file_.get(), kPiece);
  }

  void Run() {
    std::string long_name;
    for (std::size_t entries = 0;; ++entries) {
      const std::string header = Read(kBlock);
      if (header.find_first_not_of('\0') == std::string::npos) return ReadToEnd();
      const std::optional<std::size_t> size = ReadOctal(kSize.In(header));
      if (!size || ReadOctal(kChecksum.In(header)) != ChecksumOf(header))
        throw std::runtime_error("this is not a tar archive, or it is damaged");
      if (entries == kMostArchiveEntries) throw std::runtime_error("it has more than 200,000 entries");
      if ((total_ += kBlock + Padded(*size)) > kLargestArchive)
        throw std::runtime_error("it unpacks to more than 1 GiB");
      const char type = header[kType.offset];
      if (type == kGnuLongName || type == kPaxHeader) {
        long_name = ReadLongName(type, *size);
        continue;
      }
      const std::string name = long_name.empty()
                                   ? JoinPath(kMagic.In(header) == TMAGIC ? kPrefix.In(header) : "", kName.In(header))
                                   : long_name;
      long_name.clear();
      const bool is_kept = type == REGTYPE || type == AREGTYPE || type == DIRTYPE;
      Copy(*size, is_kept ? Make(name, type == DIRTYPE) : std::nullopt, name);
    }
  }

 private:
  std::string Read(std::size_t size) {
    std::string bytes(size, '\0');
    if (gzfread(bytes.data(), 1, size, file_.get()) != size)
      throw std::runtime_error("it is cut short or damaged, or is not an archive");
    return bytes;
  }

  std::string ReadLongName(char type, std::size_t size) {
    if (size > kPiece) throw std::runtime_error("it has a header of more than 128 KiB");
    const std::string content = Read(Padded(size)).substr(0, size);
    return type == kGnuLongName ? content.substr(0, content.find('\0')) : PaxPath(content);
  }

  // In pieces, because a header can claim any size.
  void Copy(std::size_t size, std::optional<std::ofstream> file, const std::string& name) {
    for (std::size_t done = 0; done < size; done += kPiece) {
      const std::string piece = Read(std::min(kPiece, Padded(size) - done));
      if (file) *file << std::string_view(piece).substr(0, size - done);
    }
    if (file && !file->flush()) ThrowErrno("cannot unpack " + name);
  }

  // Reads past tar's final padding, so that zlib reaches and verifies the gzip checksum.
  void ReadToEnd() {
    std::string padding(1U << 20U, '\0');
    gzfread(padding.data(), 1, padding.size(), file_.get());
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error != Z_OK) throw std::runtime_error("it is cut short or damaged");
  }

  static std::string PaxPath(std::string_view records) {
    for (std::string_view record : Split(records, '\n')) {
      TakeUntil(record, ' ');
      if (RemovePrefix(record, "path=")) return std::string(record);
    }
    return "";
  }

  [[nodiscard]] std::optional<std::ofstream> Make(const std::string& name, bool is_folder) const {
    const std::vector<std::string_view> parts = Split(name, '/');
    if (name.starts_with('/') || name.size() > kLongestPath || name.find('\0') != std::string::npos ||
        std::ranges::count(parts, "..") != 0) {
      throw std::runtime_error("the entry " + name.substr(0, kName.size) + " leads out of the archive");
    }
    if (folder_.empty()) return std::nullopt;
    const fs::path path = folder_ / name;
    fs::create_directories(is_folder ? path : path.parent_path());
    return is_folder ? std::nullopt : std::optional(std::ofstream(path, std::ios::binary));
  }

  GzFile file_;
  fs::path folder_;
  std::size_t total_ = 0;
};

void WriteEntries(UniqueFd fd, const std::string& path, const ArchiveFiles& files) {
  GzFile file(fd ? gzdopen(fd.get(), "wb") : nullptr);
  if (!file) ThrowErrno("cannot write " + path);
  fd.Release();
  const auto put = [&](const std::string& bytes) {
    if (gzfwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) ThrowErrno("cannot write " + path);
  };
  for (const auto& [name, content] : files) put(Entry(name, name.ends_with('/') ? DIRTYPE : REGTYPE, content));
  put(std::string(2 * kBlock, '\0'));
  if (gzclose(file.release()) != Z_OK) ThrowErrno("cannot write " + path);
}

}  // namespace

void WriteArchive(const std::string& path, const ArchiveFiles& files) {
  WriteOutput(path, [&files](UniqueFd fd, const std::string& name) { WriteEntries(std::move(fd), name, files); });
}

UnpackedArchive::UnpackedArchive(const std::string& path) {
  try {
    // Refuse an archive that is past a limit before anything is written. A pipe can be read only once.
    if (fs::is_regular_file(path)) Unpacker(path, {}).Run();
    Unpacker(path, folder()).Run();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

}  // namespace nodeledger
