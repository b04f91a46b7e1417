#pragma once

#include <string>
#include <vector>

#include "collectors/objects/cluster_objects.h"
#include "collectors/objects/core_kinds.h"

namespace nodeledger {

// Reads objects, or lists of objects, from YAML or JSON. A path is a file, a folder (its *.yaml, *.yml and *.json at
// any depth) or "-" for standard input.
// Throws std::runtime_error, naming the file, if a file cannot be read or is neither YAML nor JSON.
ClusterObjects ReadObjectFiles(const std::vector<std::string>& paths, const std::string& node_name,
                               const ObjectTap& tap = {});

// The type of an object in a file, which may be of any kind.
struct ObjectType {
  std::string group;  // empty for the core group
  std::string kind;

  [[nodiscard]] bool Is(std::string_view of_group, std::string_view of_kind) const {
    return kind == of_kind && group == of_group;
  }
  [[nodiscard]] bool Is(const KindSpec& spec) const { return Is(spec.group, spec.kind); }
};

// Reads files as ReadObjectFiles does, but passes each object to `on_object`: first the RuntimeClasses and LimitRanges,
// then the rest. Any FieldError goes to `on_invalid`, even if `on_object` threw it. `origin` names the file.
using OnObject = std::function<void(const ObjectType& type, JsonView object, const std::string& origin)>;
using OnInvalid = std::function<void(const std::string& origin, const std::string& problem)>;
void VisitObjectFiles(const std::vector<std::string>& paths, const OnObject& on_object, const OnInvalid& on_invalid);

}  // namespace nodeledger
