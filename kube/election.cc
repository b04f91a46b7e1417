#include "kube/election.h"

#include <thread>

#include "kube/api_client.h"
#include "support/sleep.h"

namespace nodeledger::kube {

void Campaign(Cluster& cluster, const Candidate& candidate, const std::stop_token& stop) {
  constexpr std::chrono::seconds kRetry(2);
  // The client gets no stop token, because it must still release the Lease after a stop is requested.
  ApiClient client(cluster, {}, {.timeout = kRetry});
  Lease lease(client, Clock::Real(), candidate.claim);
  std::jthread term;
  do {
    const Status status = lease.TryToHold();
    if (!lease.MayLead()) {
      term = {};
    } else if (!term.joinable()) {
      term = std::jthread(candidate.lead, ServerClock(lease.written()));
    }
    candidate.on_attempt(lease.holder(), status);
  } while (Sleep(kRetry, stop));
  if (!term.joinable()) return;
  term = {};
  // If this fails, the Lease expires instead.
  if (const Status released = lease.Release(); !released) candidate.on_attempt(lease.holder(), released);
}

}  // namespace nodeledger::kube
