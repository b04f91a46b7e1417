#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kube/object_key.h"
#include "kube/reflector.h"

namespace nodeledger::kube {

struct WatchHealth {
  bool has_listed = false;
  std::optional<ApiError> error;  // while it is set, the objects may be out of date

  // Since when the server has been answering definitely: with objects, or with a 403 or 404. Any other error clears it.
  std::optional<std::chrono::steady_clock::time_point> answered_since;

  // How many lists have been completed. Only a list can take an object back to an earlier state.
  std::uint64_t lists = 0;
};

// An informer-style cache of a collection's objects, decoded into T. One thread feeds it through the Store interface,
// and any thread may read it.
template <typename T>
class Cache final : public Store {
 public:
  struct View {
    std::vector<std::shared_ptr<const T>> objects;  // in no useful order
    WatchHealth health;
  };

  using Decode = std::function<std::shared_ptr<const T>(JsonView)>;

  // `decode` may throw FieldError, which counts as a failed list or watch. `on_change` runs on the feeding thread,
  // whenever the health or some decoded object has changed.
  explicit Cache(
      Decode decode, std::function<void()> on_change = [] {})
      : decode_(std::move(decode)), on_change_(std::move(on_change)) {}

  [[nodiscard]] View Read() const {
    const std::lock_guard lock(mutex_);
    View view{.health = health_};
    view.objects.reserve(objects_.size());
    for (const auto& [key, object] : objects_) view.objects.push_back(object);
    return view;
  }

  [[nodiscard]] std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return objects_.size();
  }

 private:
  using Objects = std::unordered_map<ObjectKey, std::shared_ptr<const T>, ObjectKey::Hash>;

  // Runs `change` under the lock. If `change` returns true, calls on_change_ after unlocking.
  template <typename Change>
  void Update(const Change& change) {
    std::unique_lock lock(mutex_);
    const bool changed = change();
    lock.unlock();
    if (changed) on_change_();
  }

  void MarkAnswered() {
    if (!health_.answered_since) health_.answered_since = std::chrono::steady_clock::now();
  }

  void BeginList() override { listed_.clear(); }
  // An object that has not changed is shared with the old list, so that listing again does not double the memory.
  void Listed(JsonView object) override {
    std::shared_ptr<const T> decoded = decode_(object);
    const ObjectKey key = ObjectKey::Of(object);
    const auto known = objects_.find(key);
    listed_[key] = known != objects_.end() && *known->second == *decoded ? known->second : std::move(decoded);
  }

  void EndList() override {
    Update([this] {
      objects_ = std::exchange(listed_, {});
      health_.has_listed = true;
      ++health_.lists;
      MarkAnswered();
      return true;
    });
  }

  void Changed(JsonView object) override {
    const std::shared_ptr<const T> decoded = decode_(object);
    const ObjectKey key = ObjectKey::Of(object);
    Update([&] {
      const auto previous = std::exchange(objects_[key], decoded);
      return !previous || *previous != *decoded;
    });
  }

  void Deleted(JsonView object) override {
    Update([this, key = ObjectKey::Of(object)] { return objects_.erase(key) != 0; });
  }

  void Watching() override {
    Update([this] {
      MarkAnswered();
      return std::exchange(health_.error, std::nullopt).has_value();
    });
  }

  void Failed(const ApiError& error) override {
    Update([&] {
      const bool is_new = !health_.error || std::string_view(health_.error->what()) != error.what();
      health_.error = error;
      if (error.IsRefusal()) {
        MarkAnswered();
      } else {
        health_.answered_since.reset();
      }
      return is_new;
    });
  }

  const Decode decode_;
  const std::function<void()> on_change_;
  Objects listed_;            // the list in progress; only the feeding thread uses it
  mutable std::mutex mutex_;  // guards objects_ and health_, which only the feeding thread changes
  Objects objects_;
  WatchHealth health_;
};

// Adapts a decoder that returns a plain value into one that returns a shared_ptr, as Cache needs.
template <typename Decode>
auto Shared(Decode decode) {
  return [decode](JsonView object) { return std::make_shared<const decltype(decode(object))>(decode(object)); };
}

// A Cache with its own thread, which keeps it current by list and watch. Thread-safe.
template <typename T>
class Watched {
 public:
  Watched(Cluster& cluster, Collection collection, std::function<T(JsonView)> decode, std::function<void()> on_change)
      : cache_(Shared(std::move(decode)), std::move(on_change)),
        thread_(StartReflecting(cluster, std::move(collection), cache_)) {}

  [[nodiscard]] auto Read() const { return cache_.Read(); }

 private:
  Cache<T> cache_;
  std::jthread thread_;
};

}  // namespace nodeledger::kube
