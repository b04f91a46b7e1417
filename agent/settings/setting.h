#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace nodeledger {

// The name of a flag without its dashes, which is also its key in the config file.
struct Key {
  std::string name;
  bool is_switch = false;
  bool is_list = false;
};

// A value for one key, and where it came from.
struct Setting {
  // If several settings have the same key, the rank listed first wins. The peer is the exporter that nodeledger
  // replaces in drop-in mode. kPeerFlag is for the peer's flags, and kPeer for its files, variables and defaults.
  enum class Rank { kFlag, kPeerFlag, kEnvironment, kFile, kPeer };

  std::string key;
  std::vector<std::string> values;
  std::string origin;  // for messages, such as "NODELEDGER_LISTEN"
  Rank rank = Rank::kFlag;
};

using Settings = std::vector<Setting>;

// Returns the winning setting for `key`, or null if there is none.
const Setting* Find(const Settings& settings, std::string_view key);

// Returns the winning setting of each key, sorted by key.
Settings Effective(Settings settings);

// Returns the message: unknown <what> "<name>"; the nearest is "<one of known>".
std::string Unknown(std::string_view what, std::string_view name, const std::vector<std::string>& known);

std::vector<std::string> NamesOf(const std::vector<Key>& keys);

}  // namespace nodeledger
