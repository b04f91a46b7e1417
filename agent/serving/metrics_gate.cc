#include "agent/serving/metrics_gate.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "base/result.h"
#include "kube/api_client.h"
#include "support/log.h"
#include "support/sleep.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr Duration kPauseBetweenReviews = 100ms;
constexpr std::chrono::seconds kReviewTimeout = 4s;  // both reviews fit into Prometheus' default 10 s timeout
constexpr std::size_t kMostReviewsWaiting = 64;
constexpr std::ptrdiff_t kMostReviewsPerClient = 4;
constexpr std::size_t kMostRequestsPerReview = 256;

std::string Sha256(const std::string& token) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(token.data(), token.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw std::runtime_error("SHA-256 is not available");
  return {digest.begin(), digest.end()};
}

std::optional<ServedReply> RefusalFor(std::optional<kube::Access> access) {
  if (!access) return TextReply(503, "the token cannot be checked now; nodeledger's log says why");
  if (access == kube::Access::kAllowed) return std::nullopt;
  if (access == kube::Access::kUnauthenticated)
    return TextReply(401, "send a bearer token that the API server accepts");
  return TextReply(403, "this account may not get /metrics; bind it to the ClusterRole nodeledger-metrics-reader");
}

}  // namespace

MetricsGate::MetricsGate(kube::Cluster& cluster)
    : thread_([this, &cluster](const std::stop_token& stop) { Run(cluster, stop); }) {}

void MetricsGate::Check(const ServedRequest& request, const OnVerdict& on_verdict) {
  if (request.bearer_token.empty()) return on_verdict(RefusalFor(kube::Access::kUnauthenticated));
  const std::string digest = Sha256(request.bearer_token);
  std::unique_lock lock(mutex_);
  const std::optional<kube::Access> known = cache_.Find(digest, steady_clock::now());
  if (!known && Enqueue(digest, request, on_verdict)) return doorbell_.Ring();
  lock.unlock();
  on_verdict(known ? RefusalFor(known) : TextReply(429, "too many tokens are waiting to be checked"));
}

bool MetricsGate::Enqueue(const std::string& digest, const ServedRequest& request, const OnVerdict& on_verdict) {
  auto review = std::ranges::find(reviews_, digest, &Review::digest);
  if (review == reviews_.end()) {
    const Review added{digest, request.bearer_token, request.client};
    // A recently allowed token is reviewed next, so that a flood of other tokens cannot lock its scraper out.
    if (cache_.WasAllowed(digest, steady_clock::now())) {
      review = reviews_.insert(reviews_.begin() + (reviews_.empty() ? 0 : 1), added);
    } else if (reviews_.size() < kMostReviewsWaiting &&
               std::ranges::count(reviews_, request.client, &Review::client) < kMostReviewsPerClient) {
      review = reviews_.insert(reviews_.end(), added);
    } else {
      return false;
    }
  }
  if (review->waiting.size() == kMostRequestsPerReview) return false;
  review->waiting.push_back(on_verdict);
  return true;
}

void MetricsGate::Run(kube::Cluster& cluster, const std::stop_token& stop) {
  kube::ApiClient client(cluster, stop, {.timeout = kReviewTimeout});
  ProblemLog log("checking scrapers' tokens");
  while (doorbell_.Wait(stop)) {
    std::unique_lock lock(mutex_);
    if (reviews_.empty()) continue;
    const std::string token = reviews_.front().token;
    lock.unlock();
    const Result<kube::Access> verdict = Attempt([&] { return kube::ReviewAccess(client, token, "/metrics"); });
    if (stop.stop_requested()) return;
    log.Report(verdict.status());

    lock.lock();
    const Review done = std::move(reviews_.front());
    reviews_.pop_front();
    const std::optional<kube::Access> access =
        cache_.Note(done.digest, verdict ? std::optional(*verdict) : std::nullopt, steady_clock::now());
    if (!reviews_.empty()) doorbell_.Ring();
    lock.unlock();
    for (const OnVerdict& on_verdict : done.waiting) on_verdict(RefusalFor(access));
    Sleep(kPauseBetweenReviews, stop);
  }
}

}  // namespace nodeledger
