#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kinds/kind_spec.h"
#include "kube/cache.h"

namespace nodeledger {

// Sees each object that a store takes in. It may throw FieldError.
using ObjectTap = std::function<void(const KindSpec& kind, JsonView object)>;

// Holds decoded API objects, whether they come from files, captures, lists or watches. An invalid object becomes an
// invalid-object finding, and costs nothing else.
// One thread for each kind may feed it while any thread reads it. Files must be added before anything else runs.
class ObjectStore {
 public:
  struct Settings {
    PodInterest pods;
    ObjectTap tap;
    std::function<void()> on_change = [] {};  // runs on the feeding thread
  };

  struct View {
    StoreContents contents;
    std::vector<std::pair<const KindSpec*, kube::WatchHealth>> health;  // in the order of the kinds
  };

  // Read goes through `kinds` in their order.
  ObjectStore(const std::vector<const KindSpec*>& kinds, Settings settings);
  ObjectStore(const ObjectStore&) = delete;
  ObjectStore& operator=(const ObjectStore&) = delete;
  ~ObjectStore() = default;

  // Where a list or a watch of one of the kinds delivers its objects.
  kube::Store& FeedOf(const KindSpec& kind);

  // `origin` names the file. An object that is given twice counts once, as it was given last.
  // RuntimeClasses and LimitRanges must come before the pods that they apply to.
  void AddFromFile(const KindSpec& kind, JsonView object, const std::string& origin);
  // For something in a file that cannot be told to be of any kind.
  void AddInvalidFile(const std::string& origin, const std::string& problem);

  [[nodiscard]] View Read() const;
  // How many objects of that kind the last list or the watch has given.
  [[nodiscard]] std::size_t CountOf(const KindSpec& kind) const { return TableOf(kind).size(); }
  [[nodiscard]] const AdmissionDefaults& defaults() const { return defaults_; }

 private:
  using Table = kube::Cache<StoredObject>;

  struct Decoded {
    PodName name;
    std::shared_ptr<StoredObject> object;  // null if there is no value
    std::unique_ptr<StoredObject::Defects> defects;
  };

  Decoded Decode(const KindSpec& kind, JsonView object);
  [[nodiscard]] Table& TableOf(const KindSpec& kind) const;

  const Settings settings_;
  AdmissionDefaults defaults_;
  std::vector<std::pair<const KindSpec*, std::unique_ptr<Table>>> tables_;
  std::map<std::pair<const KindSpec*, PodName>, std::shared_ptr<const StoredObject>> from_files_;
  Findings findings_of_files_;
};

}  // namespace nodeledger
