#include "kube/http.h"

#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "kube/proxy_rules.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/handle.h"
#include "support/text.h"

namespace nodeledger::kube {
namespace {

using std::chrono::steady_clock;
using StringList = Handle<curl_slist, curl_slist_free_all>;
using Url = Handle<CURLU, curl_url_cleanup>;
using CurlString = Handle<char, curl_free>;

constexpr long kConnectSeconds = 5;

// A dead peer is noticed within 45 s, whether or not we have data in flight.
constexpr long kKeepAliveIdleSeconds = 30;
constexpr long kKeepAliveIntervalSeconds = 5;
constexpr int kKeepAliveProbes = 3;
constexpr int kUnacknowledgedMillis = 45'000;

void Append(StringList& list, const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) throw TransportError("a header contains a line break");
  list.reset(curl_slist_append(list.release(), text.c_str()));
}

std::string UrlPart(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const CurlString owned(text);
  return owned ? owned.get() : "";
}

// The file of public CAs. libcurl would know only the place on the system that it was built for.
std::string FindSystemAuthorities() {
  if (std::string chosen = Variable("SSL_CERT_FILE"); !chosen.empty()) return chosen;
  constexpr std::array kPlaces = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
                                  "/etc/ssl/cert.pem"};
  const auto* found = std::ranges::find_if(kPlaces, [](const char* path) { return StatusOf(path).has_value(); });
  return found == kPlaces.end() ? kPlaces.front() : *found;
}

int TuneSocket(void* /*unused*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &kKeepAliveProbes, sizeof kKeepAliveProbes);
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &kUnacknowledgedMillis, sizeof kUnacknowledgedMillis);
  return CURL_SOCKOPT_OK;
}

// One request, from being added to the multi handle until it is removed.
class Transfer {
 public:
  Transfer(CURLM* multi, CURL* easy, const HttpRequest& request) : multi_(multi), easy_(easy), request_(request) {
    curl_easy_reset(easy_);
    SetRoute();
    SetMessage();
    SetTls();
    curl_multi_add_handle(multi_, easy_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_); }

  HttpResponse Run(const std::stop_token& stop) && {
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_); });
    const std::stop_callback abandon(request_.abandon_stream, [this] { curl_multi_wakeup(multi_); });
    const auto patience = request_.longest_silence.count() > 0 ? request_.longest_silence : request_.timeout;
    for (int running = 1; curl_multi_perform(multi_, &running) == CURLM_OK && running != 0;) {
      if (stop.stop_requested()) throw TransportError("stopped");
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(last_heard_ + patience - steady_clock::now());
      if (streaming_ && (left.count() <= 0 || request_.abandon_stream.stop_requested())) return std::move(response_);
      if (left.count() <= 0) Fail(CURLE_OPERATION_TIMEDOUT);
      if (const CURLMcode code = curl_multi_poll(multi_, nullptr, 0, static_cast<int>(left.count()), nullptr))
        throw TransportError(curl_multi_strerror(code));
    }
    if (thrown_) std::rethrow_exception(thrown_);
    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi_, &queued);
    const CURLcode code = done == nullptr ? CURLE_FAILED_INIT : done->data.result;  // NOLINT(*-union-access)
    if (code != CURLE_OK) Fail(code);
    return std::move(response_);
  }

 private:
  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(easy_, option, value);
  }

  void SetBlob(CURLoption option, const std::string& pem) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_COPY};  // NOLINT(*-const-cast): it is copied
    if (!pem.empty()) Set(option, &blob);
  }

  void SetMessage() {
    for (const std::string& header : request_.headers) Append(headers_, header);
    Append(headers_, "Expect:");
    Set(CURLOPT_HTTPHEADER, headers_.get());
    Set(CURLOPT_USERAGENT, "nodeledger/" NODELEDGER_VERSION);
    if (request_.accepts_gzip) Set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (request_.method != "GET") {
      Set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
      Set(CURLOPT_POSTFIELDS, request_.body.data());
      Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    }
    Set(CURLOPT_HEADERFUNCTION, &Receive<&Transfer::OnHeader>);
    Set(CURLOPT_HEADERDATA, this);
    Set(CURLOPT_WRITEFUNCTION, &Receive<&Transfer::OnBody>);
    Set(CURLOPT_WRITEDATA, this);
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    Set(CURLOPT_TIMEOUT, static_cast<long>(request_.timeout.count()));
  }

  void SetRoute() {
    if (curl_url_set(url_.get(), CURLUPART_URL, request_.url.c_str(), 0) != CURLUE_OK) Fail(CURLE_URL_MALFORMAT);
    Set(CURLOPT_CURLU, url_.get());
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    // libcurl never waits for an answer to its HTTP/2 pings, so only TCP can tell us that a connection is dead.
    Set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    Set(CURLOPT_TCP_KEEPALIVE, 1L);
    Set(CURLOPT_TCP_KEEPIDLE, kKeepAliveIdleSeconds);
    Set(CURLOPT_TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
    Set(CURLOPT_SOCKOPTFUNCTION, &TuneSocket);
    const std::string host = UrlPart(url_, CURLUPART_HOST);
    const std::string port = UrlPart(url_, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    static const ProxyVariables kVariables = ProxyVariables::OfEnvironment();
    Set(CURLOPT_PROXY,
        ProxyFor({UrlPart(url_, CURLUPART_SCHEME) == "https", host, port}, request_.proxy, kVariables).c_str());
    Set(CURLOPT_NOPROXY, "");
    if (!request_.tls.server_name.empty()) {
      Append(headers_, "Host: " + (UrlPart(url_, CURLUPART_PORT).empty() ? host : HostAndPort(host, port)));
      Append(connect_to_, "::" + host + ':');
      Set(CURLOPT_CONNECT_TO, connect_to_.get());
      curl_url_set(url_.get(), CURLUPART_HOST, request_.tls.server_name.c_str(), 0);
    }
  }

  void SetTls() {
    const TlsSettings& tls = request_.tls;
    static const std::string kSystemAuthorities = FindSystemAuthorities();
    Set(CURLOPT_CAPATH, nullptr);
    Set(CURLOPT_CAINFO, tls.authority.empty() && !tls.insecure ? kSystemAuthorities.c_str() : nullptr);
    Set(CURLOPT_PROXY_CAINFO, kSystemAuthorities.c_str());
    SetBlob(CURLOPT_CAINFO_BLOB, tls.authority);
    SetBlob(CURLOPT_SSLCERT_BLOB, tls.certificate);
    SetBlob(CURLOPT_SSLKEY_BLOB, tls.key);
    Set(CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
    Set(CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
  }

  // Exceptions must not unwind through libcurl.
  template <void (Transfer::*Handler)(std::string_view)>
  static std::size_t Receive(const char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.last_heard_ = steady_clock::now();
    try {
      (transfer.*Handler)({data, size});
      return size;
    } catch (...) {
      transfer.thrown_ = std::current_exception();
      return 0;
    }
  }

  void OnHeader(std::string_view line) {
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &response_.status);
    if (!Trim(line).empty()) {
      const std::string name = ToLower(TakeUntil(line, ':'));
      response_.headers[name] = Trim(line);
    } else if (request_.stream && response_.status == 200 && !streaming_) {
      streaming_ = true;
      request_.stream("");
    }
  }

  void OnBody(std::string_view piece) {
    if (streaming_) return request_.stream(piece);
    if (response_.body.size() + piece.size() > request_.largest_body) {
      throw TransportError("the reply is larger than " + std::to_string(request_.largest_body) + " bytes");
    }
    response_.body += piece;
  }

  // The message has no timings in it, so that the same fault reads the same each time.
  [[noreturn]] void Fail(CURLcode code) const {
    long os_error = 0;
    curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &os_error);
    const bool has_cause = code == CURLE_COULDNT_CONNECT && os_error != 0;
    throw TransportError(has_cause ? std::generic_category().message(static_cast<int>(os_error))
                                   : curl_easy_strerror(code));
  }

  CURLM* multi_;
  CURL* easy_;
  const HttpRequest& request_;
  Url url_{curl_url()};
  StringList headers_;
  StringList connect_to_;
  HttpResponse response_;
  bool streaming_ = false;
  steady_clock::time_point last_heard_ = steady_clock::now();
  std::exception_ptr thrown_;
};

}  // namespace

// We use libcurl's multi interface because a stop request can wake it, and it sleeps for as long as nothing happens.
struct HttpClient::Handles {
  Handle<CURLM, curl_multi_cleanup> multi{curl_multi_init()};
  Handle<CURL, curl_easy_cleanup> easy{curl_easy_init()};
};

HttpClient::HttpClient() {
  static const CURLcode kInitialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  handles_ = std::make_unique<Handles>();
  if (kInitialised != CURLE_OK || !handles_->multi || !handles_->easy) throw TransportError("libcurl failed to start");
}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::Send(const HttpRequest& request, const std::stop_token& stop) {
  return Transfer(handles_->multi.get(), handles_->easy.get(), request).Run(stop);
}

std::string UrlEncode(std::string_view text) {
  if (text.empty()) return "";
  const CurlString encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

std::optional<WallTime> HttpResponse::Date() const {
  const auto date = headers.find("date");
  const std::time_t seconds = date == headers.end() ? -1 : curl_getdate(date->second.c_str(), nullptr);
  return seconds < 0 ? std::nullopt : std::optional(WallTime(std::chrono::seconds(seconds)));
}

std::string HostAndPort(const std::string& host, const std::string& port) {
  const bool needs_brackets = host.find(':') != std::string::npos && !host.starts_with('[');
  return (needs_brackets ? '[' + host + ']' : host) + ':' + port;
}

}  // namespace nodeledger::kube
