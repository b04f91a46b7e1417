#pragma once

#include "accounting/enforcement/cap_guard.h"
#include "accounting/enforcement/state.h"
#include "cgroups/mounts.h"
#include "support/json_output.h"
#include "support/unique_fd.h"

namespace nodeledger::cgroups {

// What an agent keeps on disk: enough to undo its caps, and to show them. Both maps are by pod UID.
struct StoredCaps {
  std::map<std::string, SavedCap> saved;
  std::map<std::string, PodEnforcement> states;  // their `demand` is not stored

  bool operator==(const StoredCaps&) const = default;
};

JsonOutput EncodeCaps(const StoredCaps& caps);
// Throws FieldError.
StoredCaps DecodeCaps(JsonView document);

// The file caps.json in a folder; docs/enforcement.md gives its format. On failure, every method but TryLock throws a
// std::runtime_error that names the file, and leaves the file unchanged.
class CapStore {
 public:
  explicit CapStore(std::string folder) : folder_(std::move(folder)) {}

  // Locks the folder until this object is destroyed. Returns false if another process has the lock.
  // Throws if the folder cannot be created or opened.
  bool TryLock();

  [[nodiscard]] bool Exists() const;
  // Empty if there is no file.
  [[nodiscard]] StoredCaps Load() const;
  // Replaces the file atomically. If `caps` is empty, removes the file.
  void Save(const StoredCaps& caps) const;

  // Undoes each saved cap that is still in force, and returns how many. A cap that cannot be undone stays saved, and
  // Release throws after trying the others.
  // Without the lock, the file is left unchanged, because the agent that has the lock may cap again at any moment.
  [[nodiscard]] std::size_t Release(const Mount& mount) const;

 private:
  [[nodiscard]] std::string Path() const;

  std::string folder_;
  UniqueFd lock_;
};

}  // namespace nodeledger::cgroups
