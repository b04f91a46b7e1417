#include "collectors/objects/object_files.h"

#include <algorithm>

#include "collectors/objects/pod_layout.h"
#include "support/manifest_text.h"

namespace nodeledger {
namespace {

using Outcome = ObjectVisitor::Outcome;

bool ShapesPods(const ObjectType& type) {
  return std::ranges::any_of(kKindsThatShapePods, [&type](const KindSpec* kind) { return type.Is(*kind); });
}

// A quick search, so that most files are parsed only once. It cannot read UTF-16, which has NUL bytes.
bool MayHold(const std::string& text, const KindSpec& kind) {
  return text.find(kind.kind) != std::string::npos || text.find('\0') != std::string::npos;
}

std::string DescribeText(const std::string& text) {
  const bool has_odd_space = text.find(":\xC2\xA0") != std::string::npos;
  return std::string("it holds text, not Kubernetes objects") +
         (has_odd_space ? "; a no-break space follows a colon" : "");
}

// Makes one pass over one file. The shaping pass takes only the kinds that shape pods, and the other pass all the rest.
class FileReader {
 public:
  FileReader(const ObjectVisitor& visitor, const std::string& path, bool is_shaping_pass, FileCounts& counts)
      : visitor_(visitor), path_(path), origin_(NameOfFile(path)), is_shaping_pass_(is_shaping_pass), counts_(counts) {}

  [[nodiscard]] Status Read() const {
    const Result<std::string> text = Attempt([this] { return ReadManifestFile(path_); });
    if (!text) return text.status();
    try {
      Parse(*text);
      return {};
    } catch (const SyntaxError& error) {
      return Failure{error.what()};
    }
  }

 private:
  void Parse(const std::string& text) const {
    const auto may_hold = [&text](const KindSpec* kind) { return MayHold(text, *kind); };
    if (is_shaping_pass_ && std::ranges::none_of(kKindsThatShapePods, may_hold)) return;
    if (visitor_.only != nullptr && !may_hold(visitor_.only)) return;
    VisitManifestText(text, [this](JsonView value, JsonView list) {
      if (!list && value && !value.IsObject() && !value.IsArray()) throw SyntaxError(DescribeText(value.Text()));
      if (value) Add(value, list);
    });
  }

  void Add(JsonView value, JsonView list) const {
    const JsonView items = value.IsObject() ? value["items"] : value;
    if (items.IsArray()) {
      for (const JsonView item : items.Items()) {
        // Otherwise each fault would be searched for from the top of the list.
        const JsonDocument alone = item ? item.Detached() : JsonDocument::Parse("null");
        Add(alone.root(), value);
      }
      return;
    }
    // Other YAML, such as a chart's values, often lies among the manifests.
    if (!value.IsObject() || !(value["metadata"] || value["spec"] || (value["kind"] && value["apiVersion"]))) {
      if (!is_shaping_pass_) ++counts_.skipped_objects["without a kind"];
      return;
    }
    bool is_of_this_pass = !is_shaping_pass_;
    try {
      const ObjectType type = TypeOf(value, list);
      is_of_this_pass = ShapesPods(type) == is_shaping_pass_;
      if (is_of_this_pass) Count(visitor_.on_object(type, value, origin_), type);
    } catch (const FieldError& error) {
      if (!is_of_this_pass) return;
      ++counts_.invalid_objects;
      visitor_.on_invalid(origin_, error.what());
    }
  }

  void Count(Outcome outcome, const ObjectType& type) const {
    if (outcome == Outcome::kSkipped) {
      ++counts_.skipped_objects[type.kind];
    } else {
      ++(outcome == Outcome::kJudged ? counts_.judged_objects : counts_.invalid_objects);
    }
  }

  const ObjectVisitor& visitor_;
  const std::string& path_;
  const std::string origin_;
  const bool is_shaping_pass_;
  FileCounts& counts_;
};

// Nobody has typed a pod that the API server has stored, and there can be very many.
Status CheckLayoutInFile(const KindSpec& kind, JsonView object) {
  return Attempt([&] {
    if (&kind != &kPods) return kind.CheckLayout(object);
    if (!object["metadata"]["resourceVersion"]) WorkloadLayout(kind.kind).Check(object);
  });
}

}  // namespace

FileCounts VisitObjectFiles(const std::vector<std::string>& paths, const ObjectVisitor& visitor) {
  const ManifestFiles files = FindManifestFiles(paths, visitor.command);
  FileCounts counts{.skipped_files = files.skipped};
  const auto note_unreadable = [&](const UnreadableFile& file) {
    if (!visitor.on_unreadable) throw std::runtime_error(file.path + ": " + file.problem);
    ++counts.unreadable_files;
    visitor.on_unreadable(file);
  };
  std::ranges::for_each(files.unreadable, note_unreadable);
  const bool wants_only_shaping = std::ranges::count(kKindsThatShapePods, visitor.only) != 0;
  for (const bool is_shaping_pass : {true, false}) {
    if (visitor.only != nullptr && wants_only_shaping != is_shaping_pass) continue;
    for (const std::string& path : files.paths) {
      const Status read = FileReader(visitor, path, is_shaping_pass, counts).Read();
      if (is_shaping_pass && !wants_only_shaping) continue;  // the other pass will meet the same fault
      counts.read_files += read ? 1 : 0;
      if (!read) note_unreadable({NameOfFile(path), read.error()});
    }
  }
  return counts;
}

ClusterObjects ReadObjectFiles(const std::vector<std::string>& paths, const std::string& node_name,
                               const ObjectFileSettings& settings) {
  ObjectStore store({}, {{node_name}, settings.tap});
  ObjectVisitor visitor{[&store](const ObjectType& type, JsonView object, const std::string& origin) {
                          const KindSpec* kind = type.Spec();
                          if (kind == nullptr) return Outcome::kSkipped;
                          const bool is_valid =
                              store.AddFromFile(*kind, object, origin, CheckLayoutInFile(*kind, object));
                          return is_valid ? Outcome::kJudged : Outcome::kInvalid;
                        },
                        [&store](const std::string& origin, const std::string& problem) {
                          store.AddFinding(FindingOfFile("invalid-object", origin, problem));
                        }};
  Status completeness;
  if (settings.survives_bad_files) {
    visitor.on_unreadable = [&](const UnreadableFile& file) {
      store.AddFinding(FindingOfFile("unreadable-file", file.path, file.problem));
      completeness.Update(Failure{file.path + ": " + file.problem});
    };
  }
  FileCounts counts = VisitObjectFiles(paths, visitor);
  for (const HeldObject& held : settings.laid_over) store.AddFromFile(*held.kind, held.object.root(), "", {});
  ClusterObjects read = ClusterObjectsOf(store, node_name);
  read.quotas->completeness = completeness;
  read.quotas->has_all_claims = true;
  read.files = std::move(counts);
  return read;
}

}  // namespace nodeledger
