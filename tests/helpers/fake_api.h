#pragma once
// An API server in memory, and a clock that only the test moves.

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "helpers/values.h"
#include "kube/api.h"
#include "support/clock.h"

namespace nodeledger {

class FakeClock final : public Clock {
 public:
  [[nodiscard]] Instant Now() const override { return now_; }
  void Advance(Duration time) { now_ += time; }

 private:
  Instant now_ = Instant() + 24h;
};

// It keeps objects by path, and refuses a write that names an old version.
class FakeApi final : public kube::Api {
 public:
  // What happens to one request in place of a quick, good answer.
  struct Fault {
    long status = 200;
    bool lands = false;  // a write takes effect although it fails
    Duration takes{};
    std::chrono::seconds retry_after{};
  };

  using WatchScript = std::function<void(const kube::WatchHandler&)>;

  explicit FakeApi(FakeClock& clock) : clock_(clock) {}

  JsonDocument Get(const std::string& path) override {
    ThrowIfFailed(Begin("GET"));
    return Stored(path);
  }

  JsonDocument Create(const std::string& collection_path, const std::string& object) override {
    const JsonDocument sent = JsonDocument::Parse(object);
    const std::string path = collection_path + '/' + sent.root()["metadata"]["name"].Text();
    return Write("POST", path, [&] {
      if (objects.contains(path)) throw kube::ApiError(kube::kConflict, "it exists");
      Edit(path, object);
    });
  }

  JsonDocument MergePatch(const std::string& path, const std::string& patch) override {
    return Write("PATCH", path, [&] { Change(path, patch); });
  }

  JsonDocument Replace(const std::string& path, const std::string& object) override {
    return Write("PUT", path, [&] { Change(path, object); });
  }

  JsonDocument JsonPatch(const std::string& path, const std::string& /*patch*/) override {
    throw std::logic_error(path);
  }
  void Delete(const std::string& path, const std::string& /*uid*/) override { throw std::logic_error(path); }

  std::string List(const kube::Collection& collection, std::string version, const kube::ListHandler& handler) override {
    ThrowIfFailed(Begin("LIST " + collection.path + " at " + version));
    handler.begin();
    for (const auto& [path, text] : objects) {
      const JsonDocument object = JsonDocument::Parse(text);
      if (path.starts_with(collection.path)) handler.item(object.root());
    }
    return std::to_string(last_version);
  }

  std::string NewestVersion(const kube::Collection& /*collection*/) override {
    ThrowIfFailed(Begin("NEWEST"));
    return std::to_string(last_version);
  }

  // Each watch plays the next script. Without one, the connection is lost.
  void Watch(const kube::Collection& collection, const std::string& version,
             const kube::WatchHandler& handler) override {
    ThrowIfFailed(Begin("WATCH " + collection.path + " at " + version));
    if (watches.empty()) throw kube::ApiError(kube::kNoResponse, "the connection is lost");
    const WatchScript script = watches.front();
    watches.pop_front();
    handler.opened();
    script(handler);
  }

  [[nodiscard]] std::size_t last_reply_size() const override { return 1; }

  // A merge patch by someone else, which creates the object if need be. It makes no request.
  void Edit(const std::string& path, const std::string& patch) {
    const JsonDocument before = JsonDocument::Parse(objects.contains(path) ? objects[path] : "{}");
    const JsonDocument change = JsonDocument::Parse(patch);
    const JsonOutput version = JsonOutput::Object().Set(
        "metadata", JsonOutput::Object().Set("resourceVersion", std::to_string(++last_version)));
    objects[path] = JsonOutput::CopyOf(before.root()).Merge(JsonOutput::CopyOf(change.root())).Merge(version).Compact();
  }

  [[nodiscard]] JsonDocument Stored(const std::string& path) const {
    if (!objects.contains(path)) throw kube::ApiError(kube::kNotFound, "not found");
    return JsonDocument::Parse(objects.at(path));
  }

  [[nodiscard]] std::string VersionOf(const std::string& path) const {
    const JsonDocument object = Stored(path);
    return object.root()["metadata"]["resourceVersion"].Text();
  }

  // The requests since the last call.
  std::vector<std::string> TakeRequests() { return std::exchange(requests_, {}); }

  std::map<std::string, std::string> objects;
  int last_version = 10;
  std::deque<Fault> faults;  // for the next requests, in order
  std::deque<WatchScript> watches;

 private:
  Fault Begin(std::string request) {
    requests_.push_back(std::move(request));
    if (faults.empty()) return {};
    const Fault fault = faults.front();
    faults.pop_front();
    clock_.Advance(fault.takes);
    return fault;
  }

  static void ThrowIfFailed(const Fault& fault) {
    if (fault.status != 200)
      throw kube::ApiError(fault.status, "HTTP " + std::to_string(fault.status), fault.retry_after);
  }

  JsonDocument Write(const char* method, const std::string& path, const std::function<void()>& apply) {
    const Fault fault = Begin(method);
    if (fault.status == 200 || fault.lands) apply();
    ThrowIfFailed(fault);
    return Stored(path);
  }

  void Change(const std::string& path, const std::string& patch) {
    const JsonDocument sent = JsonDocument::Parse(patch);
    if (sent.root()["metadata"]["resourceVersion"].Text(VersionOf(path)) != VersionOf(path))
      throw kube::ApiError(kube::kConflict, "it has changed");
    Edit(path, patch);
  }

  FakeClock& clock_;
  std::vector<std::string> requests_;
};

}  // namespace nodeledger
