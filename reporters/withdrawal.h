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

// Deletes what we published. A NodeResourceTopology that another exporter has taken over is left alone, and one that we
// may not delete is emptied, which schedulers treat alike.
void Withdraw(kube::ApiClient& client, const Withdrawal& withdrawal);

}  // namespace nodeledger
