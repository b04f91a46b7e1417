#pragma once

#include "collectors/objects/object_source.h"

namespace nodeledger {

// Reads YAML or JSON, as VisitObjectFiles does, and throws what that throws.
class FileObjects final : public ObjectSource {
 public:
  // What the person who made a capture could not read of one kind.
  struct Gap {
    Failure failure;
    std::string readable_namespace;  // may be empty
  };

  struct Settings {
    std::vector<std::string> paths;
    std::string captured_folder;      // has a file for each kind, which is read before `paths`; may be empty
    std::map<std::string, Gap> gaps;  // by KindSpec::QualifiedKind
    std::optional<WallTime> time;     // empty for the present
    Status status;                    // if this fails, so does every list
  };

  explicit FileObjects(Settings settings) : settings_(std::move(settings)) {}

  Status List(const ObjectQuery& query, const kube::ListHandler& handler) override;
  bool IsForbidden(const KindSpec& kind, const std::string& ns) override;
  [[nodiscard]] WallTime Now() const override;

  // The name of a kind's file in `captured_folder`.
  static std::string FileOf(const KindSpec& kind) { return kind.QualifiedKind() + ".json"; }

 private:
  [[nodiscard]] Status StatusOfKind(const KindSpec& kind, const std::string& ns) const;

  Settings settings_;
  bool are_paths_sound_ = false;  // the first list parses every file, so that a broken one is never passed over
};

}  // namespace nodeledger
