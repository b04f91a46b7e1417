#pragma once

#include <map>
#include <string>

#include "kinds/kind_spec.h"
#include "kube/api.h"

namespace nodeledger {

// Selects some objects of one kind.
struct ObjectQuery {
  const KindSpec* kind;
  std::string ns;              // empty for all namespaces
  std::string field;           // such as "spec.nodeName"; empty for no condition
  std::string value;           // what `field` must be
  std::string label_selector;  // in kubectl's syntax

  static ObjectQuery Named(const KindSpec& kind, const std::string& ns, const std::string& name) {
    return {&kind, ns, kName, name};
  }

  static constexpr const char* kName = "metadata.name";
};

// Where one-shot commands get API objects: the API server, files or a capture. For one thread.
class ObjectSource {
 public:
  ObjectSource() = default;
  ObjectSource(const ObjectSource&) = delete;
  ObjectSource& operator=(const ObjectSource&) = delete;
  virtual ~ObjectSource() = default;

  // A kind that the cluster lacks has no objects. If an object comes twice, the later one counts.
  // The handler must not throw FieldError. A quota's kind that the cluster has only in an unknown version is kInvalid.
  virtual Status List(const ObjectQuery& query, const kube::ListHandler& handler) = 0;
  // True if List would fail for lack of a right. It reads one object at most.
  virtual bool IsForbidden(const KindSpec& kind, const std::string& ns) = 0;
  // The time by which to judge the age of the objects that were listed last.
  [[nodiscard]] virtual WallTime Now() const = 0;
};

// Lists objects, and returns what `decode` makes of each, by namespace and name. An object that `decode` rejects
// becomes a Failure.
template <typename Decode>
auto ListByName(ObjectSource& source, const ObjectQuery& query, const Decode& decode) {
  using Objects = std::map<PodName, typename Attempted<std::invoke_result_t<Decode, JsonView>>::Type>;
  Objects objects;
  const auto add = [&](JsonView object) {
    const Result<PodName> name = Attempt([&] { return query.kind->NameOf(object); });
    if (name) objects.insert_or_assign(*name, Attempt([&] { return decode(object); }));
  };
  const Status status = source.List(query, {[&objects] { objects.clear(); }, add});
  return status ? Result<Objects>(std::move(objects)) : Result<Objects>(status.failure());
}

}  // namespace nodeledger
