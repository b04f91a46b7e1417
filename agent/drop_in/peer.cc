#include "agent/drop_in/peer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "agent/settings/resolve.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Rank = Setting::Rank;

constexpr std::array<PeerFlag, 15> kLoggingFlags = {{
    {"v", "0"},
    {"vmodule", ""},
    {"logtostderr", "true"},
    {"alsologtostderr", "false"},
    {"stderrthreshold", "2"},
    {"alsologtostderrthreshold", ""},
    {"legacy_stderr_threshold_behavior", "true"},
    {"log_dir", ""},
    {"log_file", ""},
    {"log_file_max_size", "1800"},
    {"log_backtrace_at", ""},
    {"add_dir_header", "false"},
    {"one_output", "false"},
    {"skip_headers", "false"},
    {"skip_log_headers", "false"},
}};

// The peer's own flags come last, so that its defaults win over klog's.
std::vector<PeerFlag> WithLogging(std::vector<PeerFlag> flags) {
  flags.insert(flags.begin(), kLoggingFlags.begin(), kLoggingFlags.end());
  return flags;
}

}  // namespace

Translator::Translator(const std::vector<PeerFlag>& flags, const GoArguments& arguments, const Settings& own)
    : own_(own), positional_(arguments.positional) {
  for (const PeerFlag& flag : flags) values_[flag.name] = {flag.fallback, std::string("the default of -") + flag.name};
  for (const auto& [name, text] : arguments.flags) values_[name] = {text, '-' + name, true, true};
}

int Translator::Number(const std::string& flag, int most) const {
  const std::optional<int> number = ParseNumber<int>((*this)[flag].text);
  if (!number || *number < 0 || *number > most)
    Refuse(flag, fmt::format("\"{}\" is not a number from 0 to {}", (*this)[flag].text, most));
  return *number;
}

void Translator::Refuse(const std::string& flag, const std::string& why) const {
  throw std::runtime_error((*this)[flag].origin + ": " + why);
}

void Translator::Override(const std::string& flag, const std::string& text, const std::string& origin) {
  if (!values_[flag].is_flag) values_[flag] = {text, origin, true};
}

void Translator::Set(const std::string& key, const std::string& flag, const std::string& text) {
  const Value& value = (*this)[flag];
  result_.settings.push_back({key, {text}, value.origin, value.is_flag ? Rank::kPeerFlag : Rank::kPeer});
}

void Translator::SetList(const std::string& key, const std::string& origin, std::vector<std::string> values) {
  if (!values.empty()) result_.settings.push_back({key, std::move(values), origin, Rank::kPeer});
}

void Translator::Pass(const std::string& key, const std::string& flag) {
  if (!(*this)[flag].text.empty()) Set(key, flag, (*this)[flag].text);
}

void Translator::PassPath(const std::string& key, const std::string& flag) {
  if ((*this)[flag].is_given) return Pass(key, flag);
  std::string_view path = (*this)[flag].text;
  RemovePrefix(path, "unix://");
  // For a socket, check its folder instead, because the socket is missing while the kubelet starts.
  if (StatusOf(UnderRoot(path.ends_with(".sock") ? FolderOf(path) : path))) Set(key, flag, UnderRoot(path));
}

void Translator::ExcludeResources(JsonView by_node, const std::string& origin) {
  const Setting* own = Find(own_, "node-name");
  std::string node = own == nullptr ? Variable("NODE_NAME") : own->values.back();
  if (node.empty()) node = HostName();
  std::vector<std::string> names = by_node["*"].Texts();
  for (std::string& name : by_node[node].Texts()) names.push_back(std::move(name));
  SetList("exclude-resources", origin, std::move(names));
}

void Translator::NoteNeedless(const std::vector<std::string>& flags, const char* why) const {
  std::vector<std::string> origins;
  for (const std::string& flag : flags) {
    if ((*this)[flag].is_given) origins.push_back((*this)[flag].origin);
  }
  if (!origins.empty()) Log(LogLevel::kInfo, fmt::format("no effect: {}, since {}", fmt::join(origins, ", "), why));
}

std::string Translator::UnderRoot(std::string_view path) const {
  const Setting* root = Find(own_, "root");
  return root == nullptr ? std::string(path) : JoinPath(root->values.back(), path.substr(1));
}

const Peer* PeerNamed(std::string_view program) {
  for (const Peer* peer : {&NfdTopologyUpdater(), &ResourceTopologyExporter()}) {
    if (program == peer->name) return peer;
  }
  return nullptr;
}

std::vector<Key> FlagsOf(const Peer& peer) {
  std::vector<Key> keys;
  for (const PeerFlag& flag : WithLogging(peer.flags)) keys.push_back({flag.name, flag.IsSwitch()});
  return keys;
}

std::optional<Translation> Translate(const Peer& peer, const GoArguments& arguments, const Settings& own) {
  Translator translator(WithLogging(peer.flags), arguments, own);
  if (!peer.translate(translator)) return std::nullopt;
  std::vector<std::string> logging(kLoggingFlags.size());
  std::ranges::transform(kLoggingFlags, logging.begin(), &PeerFlag::name);
  translator.NoteNeedless(logging, "the log has one level and goes to standard error");
  // The peers' RBAC roles and volume mounts allow none of these features.
  for (const char* off : {"no-node-usage", "no-node-state", "no-events", "no-bpf", "no-dra"})
    translator.SetList(off, peer.name, {"true"});
  // Every pod can reach a peer's metrics port, and the peers' own metrics name no pods, so ours must not either.
  translator.SetList("no-pod-metrics", peer.name, {"true"});
  translator.SetList("usage-interval", peer.name, {"0s"});
  return translator.result();
}

void NoteUnknownKeys(JsonView section, const std::vector<std::string>& known, const std::string& file) {
  for (const auto& [name, value] : section.Members()) {
    if (std::ranges::count(known, name) == 0) Log(LogLevel::kWarning, file + ": " + Unknown("key", name, known));
  }
}

}  // namespace nodeledger
