#pragma once

#include <functional>
#include <string>

#include "kube/api_client.h"

namespace nodeledger {

struct Withdrawal {
  std::string node_name;  // empty for every node, and for what the aggregator wrote
  bool keep_topologies = false;
  std::string own_namespace;
  std::string lease_name;
  std::chrono::nanoseconds await_release{};  // for every node only; zero where no release pods run

  std::function<void(const std::string&)> on_done;     // a line for each object
  std::function<void(const std::string&)> on_failure;  // the rest goes on
};

// Carries out a Withdrawal. Each output says what to delete, and this does the deleting.
class Withdrawer {
 public:
  // The arguments must outlive it.
  Withdrawer(kube::ApiClient& api, const Withdrawal& request) : api_(api), request_(request) {}

  // Reports what `step` throws as a failure, except a 404: what is not there, or has no CRD, needs no deleting.
  // Once the API server has proved to be away, no further step is run.
  void Try(const std::function<void()>& step);

  // For a kind without namespaces whose objects are named after nodes: deletes that of the requested node, or all.
  void DeleteObjectsOfNodes(const std::string& kind, const std::string& collection_path);
  // The QuotaUsages, the inherited quotas and the Lease.
  void DeleteObjectsOfAggregator();

  [[nodiscard]] kube::ApiClient& api() const { return api_; }
  [[nodiscard]] const Withdrawal& request() const { return request_; }

 private:
  void Delete(const std::string& what, const std::string& path);
  void DeleteAll(const std::string& kind, const kube::Collection& collection, bool (*is_ours)(JsonView));

  kube::ApiClient& api_;
  const Withdrawal& request_;
  bool is_away_ = false;
};

}  // namespace nodeledger
