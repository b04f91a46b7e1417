#include "agent/commands/one_shot.h"

#include <cstdio>

#include "collectors/objects/object_files.h"
#include "collectors/objects/object_lister.h"

namespace nodeledger {
namespace {

ClusterObjects ReadObjects(const Options& options, const Result<std::unique_ptr<kube::Cluster>>& cluster,
                           const std::string& node_name) {
  if (!options.objects.empty()) return ReadObjectFiles(options.objects, node_name);
  if (!cluster) return {Failure{cluster.error()}, Failure{cluster.error()}, Failure{cluster.error()}};
  kube::ApiClient client(**cluster, {}, {.with_overload = true});
  return ListClusterObjects(client, node_name);
}

}  // namespace

Snapshot SnapshotOfObjects(const Options& options, const Result<std::unique_ptr<kube::Cluster>>& cluster,
                           const std::string& node_name) {
  ClusterObjects objects = ReadObjects(options, cluster, node_name);
  return {.node_name = node_name,
          .wall_time = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()),
          .node = std::move(objects.node),
          .pods = std::move(objects.pods),
          .quotas = std::move(objects.quotas),
          .findings = std::move(objects.findings)};
}

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    ThrowErrno("cannot write to standard output");
  }
}

}  // namespace nodeledger
