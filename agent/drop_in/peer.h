#pragma once

// Started under another exporter's name, we take its settings and turn them into ours.

#include <cstdint>
#include <optional>

#include "agent/drop_in/go_flags.h"
#include "agent/options.h"
#include "support/json.h"

namespace nodeledger {

struct PeerFlag {
  const char* name = "";
  const char* fallback = "";  // a switch has "true" or "false"
  const char* file_key = "";
};

struct Translation {
  Settings settings;
  PeerMode mode;
};

// A peer's settings, and ours as they are derived from them. Its calls throw std::runtime_error, naming the origin of a
// bad value.
class Translator {
 public:
  struct Value {
    std::string text;
    std::string origin;
    bool is_given = false;
    bool is_flag = false;
  };

  // `own` is what our flags, variables and file have set.
  Translator(const std::vector<PeerFlag>& flags, const GoArguments& arguments, const Settings& own);

  [[nodiscard]] const Value& operator[](const std::string& flag) const { return values_.at(flag); }
  [[nodiscard]] bool IsOn(const std::string& flag) const { return (*this)[flag].text == "true"; }
  [[nodiscard]] int Number(const std::string& flag, int most) const;
  [[nodiscard]] int Port(const std::string& flag) const { return Number(flag, UINT16_MAX); }
  [[noreturn]] void Refuse(const std::string& flag, const std::string& why) const;
  [[nodiscard]] const std::vector<std::string>& positional() const { return positional_; }

  // For a value from the peer's files or variables. Its flags win.
  void Override(const std::string& flag, const std::string& text, const std::string& origin);

  // Sets our `key` on account of the peer's `flag`.
  void Set(const std::string& key, const std::string& flag, const std::string& text);
  void SetList(const std::string& key, const std::string& origin, std::vector<std::string> values);
  // The same value, unless it is empty.
  void Pass(const std::string& key, const std::string& flag);
  void PassOpposite(const std::string& key, const std::string& flag) { Set(key, flag, IsOn(flag) ? "false" : "true"); }
  // The same, but a default counts only where it exists, under any root.
  void PassPath(const std::string& key, const std::string& flag);
  // A map from a node's name, or "*", to resources.
  void ExcludeResources(JsonView by_node, const std::string& origin);

  // Logs those of these that were given: none changes a result.
  void NoteNeedless(const std::vector<std::string>& flags, const char* why) const;

  [[nodiscard]] bool HasOwn(std::string_view key) const { return Find(own_, key) != nullptr; }
  [[nodiscard]] std::string UnderRoot(std::string_view path) const;

  Translation& result() { return result_; }

 private:
  const Settings& own_;
  std::map<std::string, Value> values_;
  std::vector<std::string> positional_;
  Translation result_;
};

struct Peer {
  const char* name;
  std::vector<PeerFlag> flags;
  bool (*translate)(Translator&);  // false if it printed something instead
};

const Peer& NfdTopologyUpdater();
const Peer& ResourceTopologyExporter();

// Null for any other program name.
const Peer* PeerNamed(std::string_view program);

// With those of the logging library.
std::vector<Key> FlagsOf(const Peer& peer);

// Empty if it printed something instead. Throws std::runtime_error on a setting that is bad or cannot be honoured.
std::optional<Translation> Translate(const Peer& peer, const GoArguments& arguments, const Settings& own);

// Logs the members of `section` that are not among `known`, which the peer passes over in silence.
void NoteUnknownKeys(JsonView section, const std::vector<std::string>& known, const std::string& file);

}  // namespace nodeledger
