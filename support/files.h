#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/unique_fd.h"

namespace nodeledger {

// "a/b", without doubling the slash. An empty part is left out.
std::string JoinPath(std::string_view a, std::string_view b);

// The folder that holds `path`; "." if it names none.
std::string FolderOf(std::string_view path);

// Throws std::system_error for the current errno, with `what` in the message.
[[noreturn]] void ThrowErrno(const std::string& what);

// Both throw std::system_error, naming the file, if it cannot be read or is larger than 1 GiB.
std::string ReadFile(const std::string& path);
std::string ReadAll(int fd, const std::string& name);

// Throws std::system_error, naming the file, also if `file` is invalid.
void WriteAll(const UniqueFd& file, const std::string& name, std::string_view text);

// Empty on any failure.
std::optional<std::string> TryReadFile(const std::string& path);

// Replaces the file atomically: readers see the old text or the new, even after a crash. Throws std::system_error,
// naming the file.
void ReplaceFile(const std::string& path, std::string_view text);

// Call after a failed open. Throws std::system_error if the cause is that the process or the system has run out of
// descriptors or memory. Such a failure says nothing about whether the file exists.
void ThrowIfExhausted(const std::string& path);

// Opens `path` relative to the descriptor `parent`, which may be AT_FDCWD. Returns an invalid UniqueFd if the folder is
// missing or forbidden. Throws like ThrowIfExhausted.
UniqueFd OpenFolder(int parent, const std::string& path);

struct FolderEntry {
  std::string name;
  bool is_folder = false;  // false for a symlink to a folder
};

// The entries, sorted by name. Empty if the folder is missing or forbidden. Throws like ThrowIfExhausted.
std::vector<FolderEntry> ListFolder(int parent, const std::string& path);
std::vector<FolderEntry> ListFolder(const std::string& path);
std::vector<std::string> ListSubfolders(int parent, const std::string& path);

// The paths of all files below `folder` whose names end in one of `endings`, depth first and sorted by name. Files and
// folders whose names start with a dot are skipped.
std::vector<std::string> FindFiles(const std::string& folder, const std::vector<std::string_view>& endings);

struct FileStatus {
  std::uint64_t inode = 0;
  std::chrono::system_clock::time_point changed;  // ctime; part of a file's identity, because inodes are reused
  std::chrono::system_clock::time_point modified;
  bool is_folder = false;
  bool is_unlinked = false;  // only a mount of the file itself still leads to it

  bool operator==(const FileStatus&) const = default;
};

// Follows links. Empty on any failure.
std::optional<FileStatus> StatusOf(const std::string& path);
bool IsFolder(const std::string& path);

}  // namespace nodeledger
