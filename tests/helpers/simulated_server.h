#pragma once
// The store of an API server in memory, with resourceVersions, UIDs and watches.

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "kube/reflector.h"

namespace nodeledger {

class SimulatedServer {
 public:
  struct Change {
    std::string path;
    std::string object;
    bool is_deletion = false;
  };

  // Delivers a collection to a store, when asked to.
  class Watch {
   public:
    Watch(const SimulatedServer& server, std::string collection, kube::Store& store)
        : server_(&server), collection_(std::move(collection)), store_(&store), next_(server.changes_.size()) {
      store.BeginList();
      server.List(collection_, [&store](JsonView object) { store.Listed(object); });
      store.EndList();
    }

    void CatchUp() {
      for (; next_ < server_->changes_.size(); ++next_) {
        const Change& change = server_->changes_[next_];
        if (!IsIn(change.path, collection_)) continue;
        const JsonDocument object = JsonDocument::Parse(change.object);
        change.is_deletion ? store_->Deleted(object.root()) : store_->Changed(object.root());
      }
    }

   private:
    const SimulatedServer* server_;
    std::string collection_;
    kube::Store* store_;
    std::size_t next_;
  };

  [[nodiscard]] const std::string& Get(const std::string& path) const {
    const auto object = objects.find(path);
    if (object == objects.end()) throw kube::ApiError(kube::kNotFound, "not found");
    return object->second;
  }

  template <typename Visit>
  void List(const std::string& collection, const Visit& visit) const {
    for (const auto& [path, text] : objects) {
      if (!IsIn(path, collection)) continue;
      const JsonDocument object = JsonDocument::Parse(text);
      visit(object.root());
    }
  }

  std::string Create(const std::string& collection, const std::string& text) {
    nlohmann::json object = nlohmann::json::parse(text);
    const std::string path = collection + '/' + object["metadata"]["name"].get<std::string>();
    if (objects.contains(path)) throw kube::ApiError(kube::kConflict, "it exists");
    constexpr std::string_view kIn = "/namespaces/";
    if (const std::size_t at = collection.find(kIn); at != std::string::npos)
      object["metadata"]["namespace"] = collection.substr(at + kIn.size(), collection.rfind('/') - at - kIn.size());
    object["metadata"].emplace("uid", fmt::format("uid-{}", changes_.size()));
    return Store(path, std::move(object));
  }

  std::string JsonPatch(const std::string& path, const std::string& patch) {
    const nlohmann::json before = nlohmann::json::parse(Get(path));
    nlohmann::json after = before.patch(nlohmann::json::parse(patch));
    if (after["metadata"]["resourceVersion"] != before["metadata"]["resourceVersion"])
      throw kube::ApiError(kube::kConflict, "it has changed");
    return Store(path, std::move(after));
  }

  void Delete(const std::string& path) {
    if (auto object = objects.extract(path)) changes_.push_back({path, std::move(object.mapped()), true});
  }

  std::map<std::string, std::string> objects;  // by path

 private:
  static bool IsIn(std::string_view path, std::string_view collection) {
    return path.substr(0, path.rfind('/')).ends_with(collection.substr(collection.rfind('/')));
  }

  std::string Store(const std::string& path, nlohmann::json object) {
    nlohmann::json& metadata = object["metadata"];
    metadata["generation"] = metadata.value("generation", 0) + 1;
    metadata["resourceVersion"] = std::to_string(changes_.size() + 1);
    changes_.push_back({path, object.dump()});
    return objects[path] = changes_.back().object;
  }

  std::vector<Change> changes_;
};

}  // namespace nodeledger
