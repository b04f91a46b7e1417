#include "reporters/events/queue.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "kube/api_error.h"
#include "kube/http.h"
#include "support/json_output.h"
#include "support/log.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr std::size_t kMostWaiting = 1000;
constexpr std::size_t kLongestNote = 1024;
constexpr std::size_t kLongestNamePrefix = 200;

std::string NameOf(const Event& event) {
  const std::string identity = event.subject.uid + event.reason + (event.is_only_one ? "" : FormatTime(event.time));
  const std::string prefix = event.subject.name.substr(0, kLongestNamePrefix);
  return fmt::format("{}.{:016x}", prefix.substr(0, prefix.find_last_not_of(".-") + 1),
                     XXH64(identity.data(), identity.size(), 0));
}

std::string EventJson(const Event& event) {
  using Json = JsonOutput;
  const Owner& subject = event.subject;
  return Json::Object()
      .Set("metadata", Json::Object().Set("name", NameOf(event)))
      .Set("involvedObject", Json::Object()
                                 .Set("apiVersion", subject.api_version)
                                 .Set("kind", subject.kind)
                                 .Set("namespace", event.ns)
                                 .Set("name", subject.name)
                                 .Set("uid", subject.uid))
      .Set("type", event.is_warning ? "Warning" : "Normal")
      .Set("reason", event.reason)
      .Set("message", Printable(event.message).substr(0, kLongestNote))
      .Set("source", Json::Object().Set("component", "nodeledger"))
      .Set("firstTimestamp", FormatTime(event.time))
      .Set("lastTimestamp", FormatTime(event.time))
      .Set("count", 1)
      .Compact();
}

}  // namespace

void EventQueue::Push(Event event) {
  const bool is_full = waiting_.size() == kMostWaiting;
  if (is_full && !is_dropping_)
    Log(LogLevel::kWarning, fmt::format("{} Events wait for the API server, so the oldest are dropped", kMostWaiting));
  is_dropping_ = is_full;
  if (is_full) waiting_.pop_front();
  waiting_.push_back(std::move(event));
}

void EventQueue::Deliver(kube::Writer& api) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    try {
      api.Create("/api/v1/namespaces/" + kube::UrlEncode(waiting_.front().ns) + "/events", EventJson(waiting_.front()));
    } catch (const kube::ApiError& error) {
      if (error.status() == kube::kConflict) continue;  // an earlier attempt created the Event after all
      if (!error.IsTransient()) waiting_.pop_front();
      throw;
    }
  }
}

}  // namespace nodeledger
