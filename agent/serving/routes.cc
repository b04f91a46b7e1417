#include "agent/serving/routes.h"

#include "support/watched_work.h"

namespace nodeledger {

Routes::Routes(Sources sources, kube::Cluster* reviewer)
    : readiness_(std::move(sources.readiness)), scrapes_(std::move(sources.metrics)) {
  if (reviewer != nullptr) gate_.emplace(*reviewer);
}

void Routes::Guard(const ServedRequest& request, const MetricsGate::OnVerdict& on_verdict) {
  if (gate_) return gate_->Check(request, on_verdict);
  on_verdict(std::nullopt);
}

void Routes::Serve(const ServedRequest& request, const Respond& respond) {
  if (request.path == "/metrics") {
    return Guard(request, [this, respond, with_gzip = request.accepts_gzip](const std::optional<ServedReply>& refusal) {
      if (refusal) return respond(*refusal);
      scrapes_.Serve(with_gzip, respond);
    });
  }
  const bool is_liveness = request.path == "/healthz";
  if (!is_liveness && request.path != "/readyz")
    return respond(TextReply(404, "the routes are /metrics, /healthz and /readyz"));
  const Status status = is_liveness ? WatchedWork::Liveness() : readiness_();
  if (status) return respond(TextReply(200, "ok"));
  if (is_liveness) return respond(TextReply(503, status.error()));
  Guard(request, [respond, status](const std::optional<ServedReply>& refusal) {
    respond(TextReply(503, refusal ? "not ready; the log says why" : status.error()));
  });
}

}  // namespace nodeledger
