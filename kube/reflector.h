#pragma once

#include <stop_token>
#include <thread>

#include "kube/api_client.h"

namespace nodeledger::kube {

// Receives a collection's objects, on the thread of StartReflecting.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // A list replaces everything, but only once it is complete.
  virtual void BeginList() = 0;
  virtual void Listed(JsonView object) = 0;
  virtual void EndList() = 0;

  virtual void Changed(JsonView object) = 0;
  virtual void Deleted(JsonView object) = 0;

  // The store is current from Watching until Failed.
  virtual void Watching() = 0;
  virtual void Failed(const ApiError& error) = 0;
};

// The thread keeps `store` in step with the collection by list and watch, through any failure, until it is stopped.
[[nodiscard]] std::jthread StartReflecting(Cluster& cluster, Collection collection, Store& store);

}  // namespace nodeledger::kube
