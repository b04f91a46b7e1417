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
  // Of several for one key, the earliest rank counts. Peer is the exporter whose name we were started under.
  enum class Rank { kFlag, kPeerFlag, kEnvironment, kFile, kPeer };

  std::string key;
  std::vector<std::string> values;
  std::string origin;  // for messages, such as "NODELEDGER_LISTEN"
  Rank rank = Rank::kFlag;
};

using Settings = std::vector<Setting>;

// The one that counts; null if there is none.
const Setting* Find(const Settings& settings, std::string_view key);

// Those that count, by key.
Settings Effective(Settings settings);

// "unknown <what> "<name>"; the nearest is <one of known>".
std::string Unknown(std::string_view what, std::string_view name, const std::vector<std::string>& known);

std::vector<std::string> NamesOf(const std::vector<Key>& keys);

}  // namespace nodeledger
