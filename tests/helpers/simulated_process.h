#pragma once

#include "helpers/simulated_server.h"
#include "helpers/values.h"

namespace nodeledger {

// Ends a process in the middle of a request.
struct Killed {};

// One agent or aggregator. It is also that process's connection to the API server.
class Process : public kube::Api {
 public:
  using Request = std::function<std::string()>;
  using Send = std::function<std::string(Process&, const std::string& step, const Request&)>;

  Process(SimulatedServer& server, Send send) : server_(server), send_(std::move(send)) {}

  JsonDocument Get(const std::string& path) override {
    return Call("read", FolderOf(path), [&server = server_, path] { return server.Get(path); });
  }
  JsonDocument Create(const std::string& collection, const std::string& object) override {
    const bool is_page = object.find(R"({"name":"cluster-page)") != std::string::npos;
    return Call("write", is_page ? "page" : collection,
                [&server = server_, collection, object] { return server.Create(collection, object); });
  }
  JsonDocument JsonPatch(const std::string& path, const std::string& patch) override {
    return Call("write", FolderOf(path), [&server = server_, path, patch] { return server.JsonPatch(path, patch); });
  }
  void Delete(const std::string& path, const std::string& /*uid*/) override {
    Call("delete", "page", [&server = server_, path] { return server.Delete(path), "{}"; });
  }
  std::string List(const kube::Collection& collection, std::string /*version*/,
                   const kube::ListHandler& handler) override {
    const JsonDocument list = Call("read", collection.path, [&server = server_, path = collection.path] {
      JsonOutput items = JsonOutput::Array();
      server.List(path, [&items](JsonView object) { items.Append(JsonOutput::CopyOf(object)); });
      return items.Compact();
    });
    for (const JsonView object : list.root().Items()) handler.item(object);
    return "";
  }
  JsonDocument MergePatch(const std::string& path, const std::string& /*patch*/) override {
    throw std::logic_error(path);
  }
  JsonDocument Replace(const std::string& path, const std::string& /*object*/) override {
    throw std::logic_error(path);
  }
  std::string NewestVersion(const kube::Collection& collection) override { throw std::logic_error(collection.path); }
  void Watch(const kube::Collection& collection, const std::string& /*version*/,
             const kube::WatchHandler& /*handler*/) override {
    throw std::logic_error(collection.path);
  }
  [[nodiscard]] std::size_t last_reply_size() const override { return 0; }

  bool is_frozen = false;
  bool is_dead = false;
  std::vector<SimulatedServer::Watch> watches;

 private:
  JsonDocument Call(const std::string& verb, const std::string& collection, const Request& request) {
    return JsonDocument::Parse(send_(*this, verb + ' ' + collection.substr(collection.rfind('/') + 1), request));
  }

  SimulatedServer& server_;
  Send send_;
};

}  // namespace nodeledger
