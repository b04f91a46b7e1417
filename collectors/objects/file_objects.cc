#include "collectors/objects/file_objects.h"

#include "collectors/objects/object_files.h"
#include "collectors/objects/scheduling_decoder.h"
#include "support/files.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

bool IsSelected(const ObjectQuery& query, const LabelSelector& selector, JsonView object) {
  const std::string ns = query.kind->NameOf(object).ns;
  JsonView field = object;
  for (const std::string_view step : Split(query.field, '.')) field = field[step];
  return (query.ns.empty() || ns.empty() || ns == query.ns) && (query.field.empty() || field.Text() == query.value) &&
         (selector.empty() || Selects(selector, DecodeLabels(object)));
}

}  // namespace

Status FileObjects::StatusOfKind(const KindSpec& kind, const std::string& ns) const {
  const auto gap = settings_.gaps.find(kind.QualifiedKind());
  const bool is_whole = gap == settings_.gaps.end() || (!ns.empty() && ns == gap->second.readable_namespace);
  return is_whole ? settings_.status : gap->second.failure;
}

Status FileObjects::List(const ObjectQuery& query, const kube::ListHandler& handler) {
  if (Status status = StatusOfKind(*query.kind, query.ns); !status) return status;
  const Result<LabelSelector> selector =
      query.label_selector.empty() ? LabelSelector() : ParseLabelSelector(query.label_selector);
  if (!selector) return selector.status();
  std::vector<std::string> paths = settings_.paths;
  const std::string captured = JoinPath(settings_.captured_folder, FileOf(*query.kind));
  if (!settings_.captured_folder.empty() && StatusOf(captured)) paths.insert(paths.begin(), captured);
  handler.begin();
  const auto on_object = [&](const ObjectType& type, JsonView object, const std::string& /*origin*/) {
    if (type.Is(*query.kind) && IsSelected(query, *selector, object)) handler.item(object);
    return ObjectVisitor::Outcome::kJudged;
  };
  // ReadObjectFiles reports the objects that have no kind or name.
  VisitObjectFiles(paths, {.on_object = on_object, .only = are_paths_sound_ ? query.kind : nullptr});
  are_paths_sound_ = true;
  return {};
}

bool FileObjects::IsForbidden(const KindSpec& kind, const std::string& ns) {
  return StatusOfKind(kind, ns).Is(Failure::Kind::kForbidden);
}

WallTime FileObjects::Now() const { return settings_.time.value_or(WallClockNow()); }

}  // namespace nodeledger
