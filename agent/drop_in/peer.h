#pragma once

// Drop-in mode. When nodeledger is started under the program name of another exporter, called the peer, it translates
// the peer's settings into its own.

#include <cstdint>
#include <optional>

#include "agent/drop_in/go_flags.h"
#include "agent/options.h"
#include "support/json.h"

namespace nodeledger {

struct PeerFlag {
  const char* name = "";
  const char* fallback = "";  // the peer's default; "true" or "false" for a switch
  const char* file_key = "";

  [[nodiscard]] bool IsSwitch() const {
    return fallback == std::string_view("true") || fallback == std::string_view("false");
  }
};

struct Translation {
  Settings settings;
  PeerMode mode;
};

// Holds a peer's settings, and collects the nodeledger settings derived from them. The methods throw
// std::runtime_error, naming the origin of a bad value.
class Translator {
 public:
  struct Value {
    std::string text;
    std::string origin;
    bool is_given = false;
    bool is_flag = false;
  };

  // `own` holds the settings from nodeledger's own flags, environment variables and config file.
  Translator(const std::vector<PeerFlag>& flags, const GoArguments& arguments, const Settings& own);

  [[nodiscard]] const Value& operator[](const std::string& flag) const { return values_.at(flag); }
  [[nodiscard]] bool IsOn(const std::string& flag) const { return (*this)[flag].text == "true"; }
  [[nodiscard]] int Number(const std::string& flag, int most) const;
  [[nodiscard]] int Port(const std::string& flag) const { return Number(flag, UINT16_MAX); }
  [[noreturn]] void Refuse(const std::string& flag, const std::string& why) const;
  [[nodiscard]] const std::vector<std::string>& positional() const { return positional_; }

  // Sets `flag` from one of the peer's files or environment variables, unless the command line has set it.
  void Override(const std::string& flag, const std::string& text, const std::string& origin);

  // Sets our `key` to `text`. The setting takes its origin and rank from the peer's `flag`.
  void Set(const std::string& key, const std::string& flag, const std::string& text);
  void SetList(const std::string& key, const std::string& origin, std::vector<std::string> values);
  // Copies the value of the peer's `flag` to our `key`, unless the value is empty.
  void Pass(const std::string& key, const std::string& flag);
  void PassOpposite(const std::string& key, const std::string& flag) { Set(key, flag, IsOn(flag) ? "false" : "true"); }
  // Like Pass, for a path. The peer's default is used only if that path exists, under --root if that is set.
  void PassPath(const std::string& key, const std::string& flag);
  // Excludes the resources that `by_node` lists under this node's name or under "*".
  void ExcludeResources(JsonView by_node, const std::string& origin);

  // Logs that each of `flags` that was given has no effect, and `why`.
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

// Returns the peer with this program name, or null if there is none.
const Peer* PeerNamed(std::string_view program);

// The peer's flags, including klog's.
std::vector<Key> FlagsOf(const Peer& peer);

// Returns nullopt if the peer's flags asked only for output, as -dump-config=.andexit does. Throws std::runtime_error
// on a setting that is bad or cannot be honoured.
std::optional<Translation> Translate(const Peer& peer, const GoArguments& arguments, const Settings& own);

// Warns of the keys in `section` that are not in `known`. The peer ignores such keys silently.
void NoteUnknownKeys(JsonView section, const std::vector<std::string>& known, const std::string& file);

}  // namespace nodeledger
