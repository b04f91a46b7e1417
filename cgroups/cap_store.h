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
  std::map<std::string, PodEnforcement> states;  // without demands

  bool operator==(const StoredCaps&) const = default;
};

JsonOutput EncodeCaps(const StoredCaps& caps);
// Throws FieldError.
StoredCaps DecodeCaps(JsonView document);

// The file caps.json in a folder; docs/enforcement.md gives its format. All but TryLock throw std::runtime_error,
// naming the file, and then leave it as it is.
class CapStore {
 public:
  explicit CapStore(std::string folder) : folder_(std::move(folder)) {}

  // Until this object goes. False if another process has the lock; throws if the folder cannot be made.
  bool TryLock();

  [[nodiscard]] bool Exists() const;
  // Empty if there is no file.
  [[nodiscard]] StoredCaps Load() const;
  // Whole or not at all. With nothing to keep, it removes the file.
  void Save(const StoredCaps& caps) const;

  // Undoes each saved cap that is still in force, and returns how many. One that cannot be undone stays saved.
  // Without the lock it leaves the file as it is, because the agent that has the lock may cap again at any moment.
  [[nodiscard]] std::size_t Release(const Mount& mount) const;

 private:
  [[nodiscard]] std::string Path() const;

  std::string folder_;
  UniqueFd lock_;
};

}  // namespace nodeledger::cgroups
