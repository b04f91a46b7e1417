#include "cgroups/cap_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "cgroups/cpu_max.h"
#include "cgroups/names.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace nodeledger::cgroups {
namespace {

constexpr int kVersion = 1;

CpuMax ReadCpuMax(JsonView field) {
  const std::optional<CpuMax> value = ParseCpuMax(field.Text());
  if (!value) field.Fail('"' + field.Text() + "\" is not a value of cpu.max");
  return *value;
}

SavedCap ReadSaved(JsonView entry) {
  SavedCap cap{entry.Require("path").Text(), entry.Require("inode").Unsigned(), ReadCpuMax(entry.Require("original"))};
  const std::vector<std::string_view> parts = Split(cap.path, '/');
  if (parts.empty() || !PodOfFolder(parts.back()) || std::ranges::count(parts, "..") != 0)
    entry["path"].Fail("is not a pod's cgroup");
  for (const JsonView value : entry["ours"].Items()) cap.ours.push_back(ReadCpuMax(value));
  return cap;
}

PodEnforcement ReadState(JsonView entry) {
  PodEnforcement state{.is_dry_run = entry["dryRun"].Boolean(), .spared = entry["leftAlone"].Text()};
  state.is_left_alone = !state.spared.empty();
  if (const Result<Quantity> cpu = Quantity::Parse(entry["cpu"].Text())) state.cap = {*cpu, entry["quota"].Text()};
  return state;
}

}  // namespace

JsonOutput EncodeCaps(const StoredCaps& caps) {
  const auto saved_json = [](const SavedCap& cap) {
    return JsonOutput::Object()
        .Set("path", cap.path)
        .Set("inode", cap.inode)
        .Set("original", ToString(cap.original))
        .Set("ours", ArrayOf(cap.ours, [](const CpuMax& value) { return ToString(value); }));
  };
  const auto state_json = [](const PodEnforcement& state) {
    if (!state.cap) return JsonOutput::Object().Set("leftAlone", state.spared);
    return JsonOutput::Object()
        .Set("cpu", state.cap->cpu)
        .Set("quota", state.cap->quota)
        .Set("dryRun", state.is_dry_run);
  };
  return JsonOutput::Object()
      .Set("version", kVersion)
      .Set("saved", ObjectOf(caps.saved, saved_json))
      .Set("shown", ObjectOf(caps.states, state_json));
}

StoredCaps DecodeCaps(JsonView document) {
  const JsonView version = document.Require("version");
  if (version.Integer() != kVersion)
    version.Fail(version.Text() + " is from a later nodeledger; run nodeledger release with that version");
  StoredCaps caps;
  for (const auto& [uid, entry] : document["saved"].Members()) caps.saved.emplace(uid, ReadSaved(entry));
  for (const auto& [uid, entry] : document["shown"].Members()) caps.states.emplace(uid, ReadState(entry));
  return caps;
}

std::string CapStore::Path() const { return JoinPath(folder_, "caps.json"); }

bool CapStore::Exists() const { return StatusOf(Path()).has_value(); }

bool CapStore::TryLock() {
  if (lock_) return true;
  if (mkdir(folder_.c_str(), 0755) != 0 && errno != EEXIST) ThrowErrno("cannot create " + folder_);
  UniqueFd folder = OpenFolder(AT_FDCWD, folder_);
  if (!folder) ThrowErrno("cannot open " + folder_);
  if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) lock_ = std::move(folder);
  return static_cast<bool>(lock_);
}

StoredCaps CapStore::Load() const {
  if (!Exists()) return {};
  const std::string text = ReadFile(Path());
  try {
    const JsonDocument document = JsonDocument::Parse(text);
    return DecodeCaps(document.root());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(Path() + ": " + error.what());
  }
}

void CapStore::Save(const StoredCaps& caps) const {
  if (caps != StoredCaps()) return ReplaceFile(Path(), EncodeCaps(caps).Indented() + '\n');
  if (Exists() && unlink(Path().c_str()) != 0) ThrowErrno("cannot remove " + Path());
}

std::size_t CapStore::Release(const Mount& mount) const {
  StoredCaps left;
  Status status;
  std::size_t released = 0;
  for (const auto& [uid, cap] : Load().saved) {
    try {
      if (!IsInForce(mount, cap)) continue;
      WriteCpuMax(mount, cap.path, cap.original);
      ++released;
    } catch (const std::runtime_error& error) {
      left.saved.emplace(uid, cap);
      status = Failure{error.what()};
    }
  }
  if (lock_) Save(left);
  if (!status) throw std::runtime_error(status.error());
  return released;
}

}  // namespace nodeledger::cgroups
