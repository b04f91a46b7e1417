#include "collectors/objects/api_objects.h"

#include <algorithm>

#include "collectors/objects/core_kinds.h"
#include "kube/http.h"
#include "quotas/systems.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

kube::Collection CollectionFor(const ObjectQuery& query) {
  kube::Collection collection =
      CollectionOf(*query.kind, query.field.empty() ? "" : kube::FieldEquals(query.field, query.value));
  collection.label_selector = query.label_selector;
  if (query.ns.empty() || query.kind->scope == KindSpec::Scope::kCluster) return collection;
  const auto narrow = [&query](std::string& path) {
    path.insert(path.rfind('/'), "/namespaces/" + kube::UrlEncode(query.ns));
  };
  narrow(collection.path);
  std::ranges::for_each(collection.other_paths, narrow);
  return collection;
}

bool DoomsLaterRequests(const kube::ApiError& error) {
  return error.status() == kube::kNoResponse || error.status() == kube::kUnauthorized;
}

}  // namespace

std::string DescribeUnknownVersion(const KindSpec& kind, const std::string& version) {
  return "the cluster has " + kind.QualifiedKind() + " only in the version " + version +
         ", which nodeledger does not know";
}

// Most clusters have few of the quota systems, and one request shows that for all of them.
kube::Discovery::Presence ApiObjects::PresenceOf(const KindSpec& kind) {
  if (kind.group.empty() || std::ranges::count(QuotaKinds(), &kind) == 0) return {true};
  try {
    if (!discovery_) {
      discovery_ = Failure{"it gave no answer"};
      discovery_ = kube::Discovery(api_);
    }
    if (*discovery_) return (*discovery_)->Find(api_, CollectionOf(kind));
  } catch (const kube::ApiError& error) {
    if (DoomsLaterRequests(error)) reachability_ = Failure{error.what()};
  } catch (const FieldError&) {
    return {true};
  }
  return {reachability_.ok()};
}

// The API server authorizes a request before it routes it, so a 403 does not say whether the kind exists. Ask
// discovery instead, which every user may read.
bool ApiObjects::IsNotInstalled(const kube::ApiError& error, const KindSpec& kind) {
  if (kind.group.empty() || error.status() != kube::kForbidden)
    return !kind.group.empty() && error.status() == kube::kNotFound;
  return std::ranges::all_of(kind.Paths(), [&](const std::string& path) {
    try {
      const JsonDocument served = api_.Get(path.substr(0, path.rfind('/')));
      const auto is_kind = [&kind](JsonView resource) { return resource["name"].Text() == kind.resource; };
      return std::ranges::none_of(served.root()["resources"].Items(), is_kind);
    } catch (const kube::ApiError& discovery) {
      return discovery.status() == kube::kNotFound;
    }
  });
}

// Some roles may get an object, but not list it.
bool ApiObjects::TryGet(const ObjectQuery& query, const kube::ListHandler& handler) {
  if (query.field != ObjectQuery::kName || !query.label_selector.empty()) return false;
  try {
    const JsonDocument object = api_.Get(kube::ObjectPath(CollectionFor(query).path, query.value));
    handler.item(object.root());
    return true;
  } catch (const kube::ApiError& error) {
    return error.status() == kube::kNotFound;
  }
}

Status ApiObjects::List(const ObjectQuery& query, const kube::ListHandler& handler) {
  const KindSpec& kind = *query.kind;
  if (!reachability_ || kind.presence == KindSpec::Presence::kFilesOnly) return reachability_;
  if (const kube::Discovery::Presence presence = PresenceOf(kind); !presence.may_be_served) {
    if (presence.other_version.empty()) return reachability_;
    return Failure{DescribeUnknownVersion(kind, presence.other_version), Failure::Kind::kInvalid};
  }
  std::size_t count = 0;
  const auto on_item = [&](JsonView object) {
    handler.item(object);
    on_progress_(kind, ++count);
  };
  Status status;
  try {
    kube::Collection collection = CollectionFor(query);
    kube::ListServedVersion(api_, collection, "", {handler.begin, on_item});
  } catch (const kube::ApiError& error) {
    const bool is_forbidden = error.status() == kube::kForbidden;
    if (!IsNotInstalled(error, kind) && !(is_forbidden && TryGet(query, handler)))
      status = Failure{error.what(), is_forbidden ? Failure::Kind::kForbidden : Failure::Kind::kUnavailable};
    if (DoomsLaterRequests(error)) reachability_ = status;
  }
  on_progress_(kind, 0);
  return status;
}

bool ApiObjects::IsForbidden(const KindSpec& kind, const std::string& ns) {
  try {
    if (reachability_) api_.NewestVersion(CollectionFor({&kind, ns}));
    return false;
  } catch (const kube::ApiError& error) {
    if (DoomsLaterRequests(error)) reachability_ = Failure{error.what()};
    return error.status() == kube::kForbidden;
  }
}

WallTime ApiObjects::Now() const { return api_.last_reply_time().value_or(WallClockNow()); }

}  // namespace nodeledger
