#include "kube/lease.h"

#include <algorithm>
#include <utility>

#include "kube/http.h"
#include "support/json_output.h"
#include "support/text.h"

namespace nodeledger::kube {
namespace {

constexpr std::chrono::seconds kLeaseDuration(15);
// Shorter than kLeaseDuration, so that a leader's last requests have time to land before its Lease expires.
constexpr std::chrono::seconds kRenewDeadline(10);

}  // namespace

std::string LeasesIn(const std::string& ns) {
  return "/apis/coordination.k8s.io/v1/namespaces/" + UrlEncode(ns) + "/leases";
}

Lease::Lease(Api& api, const Clock& clock, Claim claim)
    : api_(api), clock_(clock), claim_(std::move(claim)), path_(ObjectPath(LeasesIn(claim_.ns), claim_.name)) {}

Status Lease::TryToHold() {
  return Attempt([this] {
    if (!std::exchange(is_known_, false)) Read();
    const Instant start = clock_.Now();
    if (!IsOurs() && !holder_.empty() && start < expires_) return;
    try {
      Write(claim_.identity, kLeaseDuration);
    } catch (const ApiError& error) {
      if (error.status() == kConflict) return;
      throw;
    }
    is_known_ = true;
    leads_until_ = start + kRenewDeadline;
  });
}

Status Lease::Release() {
  return Attempt([this] {
    if (!is_known_) Read();
    if (IsOurs()) Write("", std::chrono::seconds(1));
  });
}

void Lease::Read() {
  try {
    const JsonDocument lease = api_.Get(path_);
    Note(lease.root());
  } catch (const ApiError& error) {
    if (error.status() != kNotFound) throw;
    version_.clear();  // the holder may not have seen the deletion yet, so still wait for the Lease to expire
  }
}

void Lease::Write(const std::string& holder, std::chrono::seconds duration) {
  const std::string now = FormatMicroTime(std::chrono::system_clock::now());
  JsonOutput spec = JsonOutput::Object()
                        .Set("holderIdentity", holder)
                        .Set("leaseDurationSeconds", duration.count())
                        .Set("renewTime", now);
  if (!IsOurs()) spec.Set("acquireTime", now).Set("leaseTransitions", transitions_ + 1);
  const std::string lease =
      JsonOutput::Object()
          .Set("metadata", JsonOutput::Object().Set("name", claim_.name).Set("resourceVersion", version_))
          .Set("spec", std::move(spec))
          .Compact();
  const JsonDocument stored =
      version_.empty() ? api_.Create(LeasesIn(claim_.ns), lease) : api_.MergePatch(path_, lease);
  Note(stored.root());
}

void Lease::Note(JsonView lease) {
  const JsonView spec = lease["spec"];
  const std::string version = lease["metadata"]["resourceVersion"].Text();
  const std::chrono::seconds duration(std::clamp<std::int64_t>(spec["leaseDurationSeconds"].Integer(), 0, 300));
  if (std::exchange(version_, version) != version) expires_ = clock_.Now() + duration;
  holder_ = spec["holderIdentity"].Text();
  transitions_ = spec["leaseTransitions"].Integer();
}

}  // namespace nodeledger::kube
