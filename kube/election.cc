#include "kube/election.h"

#include <fmt/format.h>

#include <thread>

#include "kube/api_client.h"
#include "kube/metadata.h"
#include "support/sleep.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger::kube {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLeaseDuration = 12s;
// With the time that a last attempt can take, this stays below the duration.
constexpr std::chrono::seconds kRenewDeadline = 7s;
constexpr std::chrono::seconds kRetry = 2s;

class Lease {
 public:
  Lease(Cluster& cluster, const Candidate& candidate)
      : client_(cluster, {}, {.timeout = kRetry}),
        candidate_(candidate),
        collection_(LeasesIn(candidate.lease_namespace)),
        path_(collection_ + '/' + UrlEncode(candidate.lease_name)) {}

  // Takes or renews it unless another holds it. Throws ApiError.
  bool TryToHold() {
    if (!is_known_) Read();
    is_known_ = false;
    if (!IsOurs() && !holder_.empty() && Clock::now() < expires_) return false;
    try {
      Write(candidate_.identity, kLeaseDuration);
    } catch (const ApiError& error) {
      if (error.status() == kConflict) return false;
      throw;
    }
    return is_known_ = true;
  }

  void Release() {
    if (!is_known_) Read();
    if (IsOurs()) Write("", 1s);
  }

  [[nodiscard]] bool IsOurs() const { return holder_ == candidate_.identity; }
  [[nodiscard]] const std::string& holder() const { return holder_; }
  [[nodiscard]] std::chrono::sys_seconds written() const { return written_; }

 private:
  void Read() {
    try {
      const JsonDocument lease = client_.Get(path_);
      Note(lease.root());
    } catch (const ApiError& error) {
      if (error.status() != kNotFound) throw;
      version_.clear();  // whoever held it may not know yet, so it still has to expire
    }
  }

  void Note(JsonView lease) {
    const JsonView spec = lease["spec"];
    const std::string version = lease["metadata"]["resourceVersion"].Text();
    const std::chrono::seconds duration(std::clamp<std::int64_t>(spec["leaseDurationSeconds"].Integer(), 0, 300));
    if (std::exchange(version_, version) != version) expires_ = Clock::now() + duration;
    holder_ = spec["holderIdentity"].Text();
    transitions_ = spec["leaseTransitions"].Integer();
    written_ = LastWritten(lease).value_or(WallClockNow());
  }

  void Write(const std::string& holder, std::chrono::seconds duration) {
    const std::string now = QuoteJson(FormatMicroTime(std::chrono::system_clock::now()));
    const std::string taken =
        IsOurs() ? "" : fmt::format(R"(,"acquireTime":{},"leaseTransitions":{})", now, transitions_ + 1);
    const std::string lease = fmt::format(
        R"({{"metadata":{{"name":{},"resourceVersion":{}}},"spec":{{"holderIdentity":{},"leaseDurationSeconds":{},"renewTime":{}{}}}}})",
        QuoteJson(candidate_.lease_name), QuoteJson(version_), QuoteJson(holder), duration.count(), now, taken);
    const JsonDocument stored =
        version_.empty() ? client_.Create(collection_, lease) : client_.MergePatch(path_, lease);
    Note(stored.root());
  }

  ApiClient client_;
  const Candidate& candidate_;
  const std::string collection_;
  const std::string path_;
  bool is_known_ = false;  // our own write is the last that we know of
  std::string version_;
  std::string holder_;
  std::int64_t transitions_ = -1;
  Clock::time_point expires_;
  std::chrono::sys_seconds written_;
};

}  // namespace

void Campaign(Cluster& cluster, const Candidate& candidate, const std::stop_token& stop) {
  Lease lease(cluster, candidate);
  std::jthread term;
  Clock::time_point renewed;
  do {
    const Clock::time_point start = Clock::now();
    std::string problem;
    try {
      if (lease.TryToHold()) renewed = start;
    } catch (const std::runtime_error& error) {
      problem = error.what();
    }
    const bool leads = lease.IsOurs() && Clock::now() - renewed < kRenewDeadline;
    if (!leads) term = {};
    if (leads && !term.joinable()) term = std::jthread(candidate.lead, ServerClock(lease.written()));
    candidate.on_look(lease.holder(), problem);
  } while (Sleep(kRetry, stop));

  if (!term.joinable()) return;
  term = {};
  try {
    lease.Release();
  } catch (const std::runtime_error& error) {
    candidate.on_look(lease.holder(), error.what());  // it will expire instead
  }
}

std::string LeasesIn(const std::string& ns) {
  return "/apis/coordination.k8s.io/v1/namespaces/" + UrlEncode(ns) + "/leases";
}

}  // namespace nodeledger::kube
