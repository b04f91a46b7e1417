#include "kube/api_client.h"

#include <fmt/core.h>

#include <random>

#include "kube/line_buffer.h"
#include "support/sleep.h"
#include "support/text.h"
#include "support/watched_work.h"

namespace nodeledger::kube {
namespace {

using namespace std::chrono_literals;

constexpr int kMostRetries = 10;
constexpr int kMostListRestarts = 3;
constexpr int kLongestRetryAfterSeconds = 300;
constexpr long kBadGateway = 502;  // stands for a reply that we cannot read

// How far past its timeout a request may run before /healthz fails. This is generous because requests can queue behind
// a slow credential plugin, which a restart would not cure.
constexpr std::chrono::minutes kStuckBeyondTimeout(5);

// A watch that is silent for this long is reopened. Bookmarks come about once a minute, but only while etcd reports
// progress, so a healthy watch can be silent too.
constexpr std::chrono::seconds kLongestWatchSilence = 150s;

std::string Query(const Collection& collection) {
  return collection.path + '?' +
         (collection.label_selector.empty() ? "" : "labelSelector=" + UrlEncode(collection.label_selector) + '&') +
         (collection.field_selector.empty() ? "" : "fieldSelector=" + UrlEncode(collection.field_selector) + '&');
}

std::string StatusMessage(const std::string& body) {
  try {
    const JsonDocument status = JsonDocument::Parse(body);
    return status.root().Require("message").Text();
  } catch (const std::runtime_error&) {
    return std::string(Trim(body).substr(0, 200));
  }
}

ApiError ErrorOf(const HttpResponse& response, bool is_attended) {
  const auto header = response.headers.find("retry-after");
  const int wait = header == response.headers.end() ? 0 : ParseNumber<int>(header->second).value_or(0);
  const char* cure = "";
  if (response.status == kUnauthorized) cure = "; the credentials are wrong or have expired";
  const std::string message = StatusMessage(response.body);
  // The authorizer names who lacks which right. Admission sends a 403 too, for which no right is a cure.
  if (response.status == kForbidden && message.find("\" cannot ") != std::string::npos)
    cure = is_attended ? "; ask the cluster's administrator for this right" : "; grant this right to nodeledger's role";
  return {response.status, fmt::format("{} (HTTP {}){}", message, response.status, cure),
          std::chrono::seconds(std::clamp(wait, 0, kLongestRetryAfterSeconds))};
}

template <typename Decode>
auto Decoding(const Decode& decode) {
  const auto unreadable = [](const std::exception& error) {
    return ApiError(kBadGateway, std::string("the API server's reply is unreadable: ") + error.what());
  };
  try {
    return decode();
  } catch (const SyntaxError& error) {
    throw unreadable(error);
  } catch (const FieldError& error) {
    throw unreadable(error);
  }
}

std::chrono::seconds LifetimeOf(WatchHandler::Length length) {
  if (length == WatchHandler::Length::kReplayOnly) return 2s;
  std::random_device random;
  if (length == WatchHandler::Length::kLong) return 1s * std::uniform_int_distribution(300, 600)(random);
  // If the server ends a watch, the connection is reused. If we give up on a silent watch, the next one costs a TLS
  // handshake. So this stays below our silence limit.
  return kLongestWatchSilence - 1s * std::uniform_int_distribution(5, 25)(random);
}

}  // namespace

HttpResponse ApiClient::Exchange(HttpRequest request) {
  const WatchedWork work("a request to the API server", request.timeout + kStuckBeyondTimeout);
  std::string server;
  request.headers.emplace_back("Accept: application/json");
  try {
    server = cluster_.credentials().AddressAndAuthenticate(request, stop_);
  } catch (const std::runtime_error& error) {
    throw ApiError(kUnauthorized, error.what());
  }
  // A credential plugin can take a minute, so ask only now.
  if (!policy_.may_send()) throw ApiError(kNoResponse, "this process no longer holds the Lease");
  try {
    HttpResponse response = http_.Send(request, stop_);
    if (!request.stream) cluster_.NoteReachable(true);
    return response;
  } catch (const TransportError& error) {
    // A broken watch says nothing about whether new requests get through.
    if (!request.stream) cluster_.NoteReachable(false);
    throw ApiError(kNoResponse, "cannot reach the API server at " + server + ": " + error.what());
  }
}

std::string ApiClient::Send(const HttpRequest& request) {
  bool refreshed = false;
  for (int retries = 0;; ++retries) {
    HttpResponse response = Exchange(request);
    if (const std::optional<WallTime> date = response.Date()) last_reply_time_ = date;
    if (response.status / 100 == 2) {
      last_reply_size_ = response.body.size();
      return std::move(response.body);
    }
    if (response.status == kUnauthorized && !std::exchange(refreshed, true)) {
      cluster_.credentials().Invalidate();
      continue;
    }
    const ApiError error = ErrorOf(response, cluster_.is_attended());
    const bool may_retry =
        policy_.retries_overload && retries < kMostRetries && error.IsOverload() && error.retry_after() > 0s;
    if (!may_retry || !Sleep(error.retry_after(), stop_)) throw ApiError(error);
  }
}

JsonDocument ApiClient::Get(const std::string& path) {
  return Decoding([&] { return JsonDocument::Parse(Send({.url = path, .timeout = policy_.timeout})); });
}

JsonDocument ApiClient::Write(const char* method, const std::string& path, const char* content_type,
                              const std::string& body) {
  const HttpRequest request{
      .method = method,
      .url = path + (path.find('?') == std::string::npos ? '?' : '&') + "fieldManager=" + kFieldManager,
      .headers = {std::string("Content-Type: ") + content_type},
      .body = body,
      .timeout = policy_.timeout};
  return Decoding([&] { return JsonDocument::Parse(Send(request)); });
}

JsonDocument ApiClient::Create(const std::string& collection_path, const std::string& object) {
  return Write("POST", collection_path, "application/json", object);
}

JsonDocument ApiClient::Replace(const std::string& path, const std::string& object) {
  return Write("PUT", path, "application/json", object);
}

JsonDocument ApiClient::MergePatch(const std::string& path, const std::string& patch) {
  return Write("PATCH", path, "application/merge-patch+json", patch);
}

JsonDocument ApiClient::JsonPatch(const std::string& path, const std::string& patch) {
  return Write("PATCH", path, "application/json-patch+json", patch);
}

bool ApiClient::DeleteOn(const std::string& path, JsonOutput preconditions) {
  try {
    Write("DELETE", path, "application/json",
          JsonOutput::Object().Set("preconditions", std::move(preconditions)).Compact());
    return true;
  } catch (const ApiError& error) {
    if (error.status() != kNotFound && error.status() != kConflict) throw;
    return false;
  }
}

void ApiClient::Delete(const std::string& path, const std::string& uid) {
  DeleteOn(path, JsonOutput::Object().Set("uid", uid));
}

bool ApiClient::DeleteIfThere(const std::string& path, const std::string& version) {
  return DeleteOn(path, version.empty() ? JsonOutput::Object() : JsonOutput::Object().Set("resourceVersion", version));
}

std::string ApiClient::List(const Collection& collection, std::string version, const ListHandler& handler) {
  std::string next_page;
  for (int restarts = 0;;) {
    if (next_page.empty()) handler.begin();
    // A limit can make the API server pass over its cache and scan etcd. So leave it out where the list is small, and
    // the cache is new enough.
    const int limit = collection.field_selector.empty() || version.empty() ? collection.page_size : 0;
    std::string url = Query(collection) + "limit=" + std::to_string(limit);
    if (!next_page.empty()) {
      url += "&continue=" + UrlEncode(next_page);
    } else if (!version.empty()) {
      // With a limit, resourceVersion alone means exactly that version. A restarted API server cannot start a watch
      // from so old a version, so ask for NotOlderThan.
      url += "&resourceVersionMatch=NotOlderThan&resourceVersion=" + UrlEncode(version);
    }
    try {
      const std::string body = Send({.url = url, .accepts_gzip = true});
      std::string listed = Decoding([&] {
        const JsonDocument rest = ParseJsonList(body, [&](JsonView item, JsonView /*list*/) { handler.item(item); });
        const JsonView metadata = rest.root().Require("metadata");
        next_page = metadata["continue"].Text();
        return metadata["resourceVersion"].Text();
      });
      if (next_page.empty()) return listed;
    } catch (const ApiError& error) {
      // On 410 Gone, the resourceVersion or the continue token has expired, so start over from the newest version.
      if (error.status() != kGone || ++restarts > kMostListRestarts) throw;
      next_page.clear();
      version.clear();
    }
  }
}

std::string ApiClient::NewestVersion(const Collection& collection) {
  // Without the field selector, the server can stop at the first object.
  const JsonDocument list = Get(collection.path + "?limit=1");
  return Decoding([&list] { return list.root().Require("metadata")["resourceVersion"].Text(); });
}

void ApiClient::Watch(const Collection& collection, const std::string& version, const WatchHandler& handler) {
  const std::chrono::seconds lifetime = LifetimeOf(handler.length);
  LineBuffer lines;
  const auto on_piece = [&](std::string_view piece) {
    if (piece.empty()) handler.opened();
    lines.Feed(piece, [&](std::string_view line) { DispatchWatchEvent(line, handler.event); });
  };
  const HttpRequest request{
      .url = fmt::format("{}watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                         Query(collection), lifetime.count(), UrlEncode(version)),
      .timeout = lifetime + 30s,
      .longest_silence = kLongestWatchSilence,
      .stream = on_piece,
      .abandon_stream = handler.abandon};
  Decoding([&] { return Send(request); });
}

}  // namespace nodeledger::kube
