#include "reporters/withdrawal.h"

#include "accounting/quota/objects.h"
#include "kube/election.h"
#include "reporters/enforcement/uninstall.h"
#include "reporters/topology/wire.h"
#include "reporters/usage/node_usage_wire.h"
#include "reporters/usage/quota_usage_wire.h"

namespace nodeledger {
namespace {

class Withdrawer {
 public:
  Withdrawer(kube::ApiClient& client, const Withdrawal& withdrawal) : client_(client), withdrawal_(withdrawal) {}

  void Run() {
    const std::string& node = withdrawal_.node_name;
    const auto any = [](JsonView /*object*/) { return true; };
    if (!withdrawal_.keep_topologies) Try([&] { WithdrawTopologies(); });
    if (!node.empty()) return Delete("NodeUsage " + node, NodeUsagePath(node));
    DeleteAll("QuotaUsage", {kQuotaUsagesPath}, any);
    DeleteAll("ResourceQuota", {"/api/v1/resourcequotas", kube::FieldEquals("metadata.name", kInheritedQuotaName)},
              [](JsonView quota) { return quota["metadata"]["labels"][kManagedByLabel].Text() == "nodeledger"; });
    Delete("the Lease", kube::LeasesIn(withdrawal_.own_namespace) + '/' + kube::UrlEncode(withdrawal_.lease_name));
    // The NodeUsages say which nodes may have caps, so they stay for another try until those are undone.
    Try([&] {
      if (AreCapsUndone()) DeleteAll("NodeUsage", {kNodeUsagesPath}, any);
    });
  }

 private:
  // What is not there, or has no CRD, needs no deleting.
  void Try(const std::function<void()>& step) {
    if (is_away_) return;
    try {
      step();
    } catch (const kube::ApiError& error) {
      if (error.status() != kube::kNotFound) withdrawal_.on_failure(error.what());
      is_away_ = error.status() == kube::kNoResponse;
    }
  }

  bool AreCapsUndone() {
    if (withdrawal_.await_release == Duration()) return true;
    const std::set<std::string> pending = AwaitRelease(client_, withdrawal_.own_namespace, withdrawal_.await_release);
    for (const std::string& node : pending)
      withdrawal_.on_failure("caps may be left on node " + node + ": its release pod has not succeeded yet");
    if (pending.empty()) Try([&] { AnnounceLiftedCaps(client_); });
    return pending.empty();
  }

  void Delete(const std::string& what, const std::string& path) {
    Try([&] {
      if (client_.DeleteIfThere(path)) withdrawal_.on_done("deleted " + what);
    });
  }

  void DeleteAll(const std::string& kind, const kube::Collection& collection, bool (*is_ours)(JsonView)) {
    const std::size_t last = collection.path.rfind('/');
    std::map<std::string, std::string> paths;
    const auto add = [&](JsonView object) {
      const std::string ns = object["metadata"]["namespace"].Text();
      const std::string name = object["metadata"]["name"].Text();
      std::string path = collection.path + '/' + kube::UrlEncode(name);
      if (!ns.empty()) path.insert(last, "/namespaces/" + kube::UrlEncode(ns));
      if (is_ours(object)) paths[kind + ' ' + (ns.empty() ? name : ns + '/' + name)] = path;
    };
    Try([&] { client_.List(collection, "", {[] {}, add}); });
    for (const auto& [what, path] : paths) Delete(what, path);
  }

  void WithdrawTopologies() {
    std::map<std::string, std::string> versions;
    const auto add = [&versions](const StoredTopology& stored) {
      if (stored.is_ours) versions[stored.object.name] = stored.version;
    };
    if (withdrawal_.node_name.empty()) {
      client_.List({kTopologiesPath}, "", {[] {}, [&add](JsonView object) { add(DecodeTopology(object)); }});
    } else if (const std::optional<StoredTopology> stored = FetchTopology(client_, withdrawal_.node_name)) {
      add(*stored);
    }
    for (const auto& entry : versions) Try([&] { WithdrawTopology(entry.first, entry.second); });
  }

  void WithdrawTopology(const std::string& name, const std::string& version) {
    try {
      if (client_.DeleteIfThere(TopologyPath(name), version))
        withdrawal_.on_done("deleted NodeResourceTopology " + name);
    } catch (const kube::ApiError& error) {
      if (error.status() != kube::kForbidden) throw;
      client_.MergePatch(TopologyPath(name), TopologyPatch({.version = version}, {.name = name}));
      withdrawal_.on_done("emptied NodeResourceTopology " + name + ", which this account may not delete");
    }
  }

  kube::ApiClient& client_;
  const Withdrawal& withdrawal_;
  bool is_away_ = false;
};

}  // namespace

void Withdraw(kube::ApiClient& client, const Withdrawal& withdrawal) { Withdrawer(client, withdrawal).Run(); }

}  // namespace nodeledger
