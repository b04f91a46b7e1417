#pragma once

#include <functional>
#include <string>

#include "kube/api_client.h"

namespace nodeledger {

struct Withdrawal {
  std::string node_name;  // empty means all nodes, and also the aggregator's objects
  bool keep_topologies = false;
  std::string own_namespace;
  std::string lease_name;
  std::chrono::nanoseconds await_release{};  // timeout, used only for all nodes; zero if no release pods run

  std::function<void(const std::string&)> on_done;     // gets one line of text for each object
  std::function<void(const std::string&)> on_failure;  // gets each error; the withdrawal continues
};

// Carries out a Withdrawal. Each output says what to delete, and this class does the deleting.
class Withdrawer {
 public:
  // The arguments must outlive the Withdrawer.
  Withdrawer(kube::ApiClient& api, const Withdrawal& request) : api_(api), request_(request) {}

  // Runs `step`, and passes an API error to on_failure. A 404 is ignored, because a missing object or CRD needs no
  // deleting. Once a request has got no response from the API server, later steps are skipped.
  void Try(const std::function<void()>& step);

  // For a cluster-scoped kind whose objects are named after nodes.
  // Deletes the requested node's object, or all objects if no node was requested.
  void DeleteObjectsOfNodes(const std::string& kind, const std::string& collection_path);
  // Deletes all that the aggregator writes, except the UsageTotals and UsageHistories, which nothing could count again.
  void DeleteObjectsOfAggregator();

  [[nodiscard]] kube::ApiClient& api() const { return api_; }
  [[nodiscard]] const Withdrawal& request() const { return request_; }

 private:
  void Delete(const std::string& what, const std::string& path);
  void DeleteAll(const std::string& kind, const kube::Collection& collection, bool (*is_ours)(JsonView));

  kube::ApiClient& api_;
  const Withdrawal& request_;
  bool is_server_unreachable_ = false;
};

}  // namespace nodeledger
