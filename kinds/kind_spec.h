#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "accounting/api_server/admission_rules.h"
#include "accounting/signals/pod_pool.h"
#include "kinds/stored_object.h"
#include "support/json.h"

namespace nodeledger {

// Which of the cluster's pods a store keeps, and how much of each.
struct PodInterest {
  std::string own_node;    // the node whose pods are kept in full; may be empty
  bool charges = true;     // keep what each pod is charged to quotas
  bool omissions = false;  // keep ClusterPod::Omissions, which costs memory
};

// A decoder's inputs other than the object, and its outputs other than the decoded value.
struct Decoding {
  const PodInterest& pods;
  AdmissionRules& rules;
  PodPool& pool;                      // only for the decoder of pods
  PodName name;                       // the object's name; a decoder may replace it with another
  std::vector<std::string> problems;  // each becomes an invalid-object finding
};

// Declares one kind of API object, for files, lists, watches and captures alike.
struct KindSpec {
  enum class Scope { kNamespaced, kCluster };
  enum class Presence {
    kRequired,
    kOptional,      // a cluster may lack its CRD
    kCommandsOnly,  // optional, and of no use to the aggregator
    kFilesOnly,     // read only from files, never from the API server
  };

  std::string_view group;     // empty for the core group
  std::string_view versions;  // separated by spaces, the preferred one first
  std::string_view kind;
  std::string_view resource;  // as in a URL or an RBAC rule
  Scope scope = Scope::kNamespaced;
  Presence presence = Presence::kOptional;
  // Returns null if there is nothing to store. Throws FieldError.
  std::shared_ptr<StoredObject> (*decode)(JsonView object, Decoding& decoding) = nullptr;
  // The fields that a capture keeps besides the object's identity, in the syntax of FieldSelection.
  std::string_view captured;

  // Maps an object's namespace and name to those in its quota's id. Null unless this kind declares a quota.
  PodName (*quota_name)(const PodName& object) = nullptr;
  bool needs_all_nodes = false;        // this kind's quotas depend on the cluster's allocatable
  const KindSpec* alias_of = nullptr;  // if set, objects of this kind stand for objects of that kind
  bool replays_changes = true;         // false if a watch of this kind omits changes from before it was opened
  std::string_view layout;             // its fields besides kObjectLayout, as for FieldLayout; empty for no check
  bool has_namesake = false;           // another project has a kind of this name
  int page_size = 500;                 // of a list

  // Such as "v1" or "node.k8s.io/v1", in the preferred version.
  [[nodiscard]] std::string ApiVersion() const;
  // The URL paths that list this kind across all namespaces, one for each version.
  [[nodiscard]] std::vector<std::string> Paths() const;
  // Such as "ClusterQueue.kueue.x-k8s.io". Kinds of different groups can have the same name.
  [[nodiscard]] std::string QualifiedKind() const;
  // How ids and findings name the kind: qualified only if it has a namesake.
  [[nodiscard]] std::string KindInIds() const { return has_namesake ? QualifiedKind() : std::string(kind); }
  // Returns the object's apiVersion. Throws FieldError if that is none of `versions`.
  std::string RequireKnownVersion(JsonView object) const;  // NOLINT(*-use-nodiscard): most callers want only the error
  // The object's name, with an empty namespace if the kind is cluster-scoped. Throws FieldError.
  [[nodiscard]] PodName NameOf(JsonView object) const;
  // For an object that a person wrote. Throws FieldError for a misspelt or misplaced field.
  void CheckLayout(JsonView object) const;
};

// The `quota_name` of a kind whose quotas are named like their objects.
inline PodName SameName(const PodName& object) { return object; }

}  // namespace nodeledger
