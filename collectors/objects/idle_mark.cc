#include "collectors/objects/idle_mark.h"

#include "accounting/quota/exemption.h"
#include "support/text.h"

namespace nodeledger {
namespace {

struct IdleMark {
  std::shared_ptr<const StoredObject> marked;
  std::vector<std::string> exempt_ids;
  Findings mistakes;

  bool operator==(const IdleMark& other) const {
    return *marked == *other.marked && exempt_ids == other.exempt_ids && mistakes == other.mistakes;
  }
};

// NOLINTNEXTLINE(*-unnecessary-value-param): StoreAs fixes the signature
void AddIdleMark(std::shared_ptr<const IdleMark> mark, StoreContents& contents) {
  mark->marked->AddTo(contents, mark->marked);
  contents.cluster.quotas.idle_by_design.insert(mark->exempt_ids.begin(), mark->exempt_ids.end());
  Append(contents.cluster.findings, mark->mistakes);
}

}  // namespace

std::optional<bool> ReadIdleMark(JsonView object) {
  return ParseBoolean(Trim(object["metadata"]["annotations"][kIdleByDesignKey].Text()));
}

std::shared_ptr<StoredObject> WithIdleMark(std::shared_ptr<StoredObject> decoded, const KindSpec& kind,
                                           const PodName& name, JsonView object) {
  const JsonView annotation = object["metadata"]["annotations"][kIdleByDesignKey];
  const bool is_label = static_cast<bool>(object["metadata"]["labels"][kIdleByDesignKey]);
  if (!annotation && !is_label) return decoded;
  const auto [ns, own] = kind.quota_name == nullptr ? name : kind.quota_name(name);
  const std::string id = SubjectOf(kind.KindInIds(), ns, own);
  IdleMark mark{std::move(decoded)};
  const std::optional<bool> is_idle = ReadIdleMark(object);
  if (is_idle == true) mark.exempt_ids = {id, SubjectOf(kind.QualifiedKind(), ns, own)};
  if (!is_idle) {
    mark.mistakes.push_back(
        {Severity::kWarning, "invalid-exemption", id,
         std::string(kIdleByDesignKey) +
             (annotation ? ": it takes true or false" : ": it is set as a label, but must be an annotation")});
  }
  return StoreAs<AddIdleMark>(std::move(mark));
}

}  // namespace nodeledger
