#pragma once

#include "collectors/objects/object_source.h"
#include "kube/api_client.h"
#include "kube/discovery.h"

namespace nodeledger {

// Reads the API server. Once that has failed to answer or has rejected our credentials, later lists fail without a
// request, until Retry is called.
class ApiObjects final : public ObjectSource {
 public:
  // Gets the kind, and how many of its objects have come so far. It gets zero when the list is over.
  using OnProgress = std::function<void(const KindSpec& kind, std::size_t count)>;

  // `api` must outlive this object.
  ApiObjects(kube::ApiClient& api, OnProgress on_progress) : api_(api), on_progress_(std::move(on_progress)) {}

  Status List(const ObjectQuery& query, const kube::ListHandler& handler) override;
  bool IsForbidden(const KindSpec& kind, const std::string& ns) override;
  [[nodiscard]] WallTime Now() const override;

  [[nodiscard]] const Status& reachability() const { return reachability_; }
  void Retry() {
    reachability_ = {};
    discovery_.reset();
  }

 private:
  kube::Discovery::Presence PresenceOf(const KindSpec& kind);
  bool IsNotInstalled(const kube::ApiError& error, const KindSpec& kind);
  bool TryGet(const ObjectQuery& query, const kube::ListHandler& handler);

  kube::ApiClient& api_;
  OnProgress on_progress_;
  Status reachability_;
  std::optional<Result<kube::Discovery>> discovery_;  // asked at the first need
};

// For an object's kind, as a finding's message.
std::string DescribeUnknownVersion(const KindSpec& kind, const std::string& version);

}  // namespace nodeledger
