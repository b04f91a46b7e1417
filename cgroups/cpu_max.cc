#include "cgroups/cpu_max.h"

#include <fcntl.h>

#include "cgroups/formats.h"
#include "support/files.h"
#include "support/text.h"

namespace nodeledger::cgroups {
namespace {

using std::chrono::microseconds;

std::optional<microseconds> ParseMicros(std::string_view text) {
  const std::optional<Duration> time = ToDuration(ParseCounter(text), microseconds(1));
  return time ? std::optional(std::chrono::duration_cast<microseconds>(*time)) : std::nullopt;
}

std::optional<CpuState> ReadQuotaAlone(const Mount& mount, const std::string& path) {
  const std::string folder = JoinPath(mount.path, path);
  const std::optional<CpuMax> max = ParseCpuMax(TryReadFile(folder + "/cpu.max").value_or(""));
  const std::optional<FileStatus> status = StatusOf(folder);
  if (!status) return std::nullopt;
  if (!max) throw std::runtime_error("cannot read " + folder + "/cpu.max");
  return CpuState{{.path = path, .inode = status->inode}, *max};
}

}  // namespace

std::string ToString(const CpuMax& value) {
  return (value.quota ? std::to_string(value.quota->count()) : "max") + ' ' + std::to_string(value.period.count());
}

std::optional<CpuMax> ParseCpuMax(std::string_view text) {
  const std::string_view quota = TakeUntil(text, ' ');
  const CpuMax value{ParseMicros(quota), ParseMicros(text).value_or(microseconds())};
  return (value.quota || quota == "max") && value.period > microseconds() ? std::optional(value) : std::nullopt;
}

std::optional<CpuState> ReadCpuState(const Mount& mount, const std::string& path) {
  const std::string folder = JoinPath(mount.path, path);
  const std::string stat = TryReadFile(folder + "/cpu.stat").value_or("");
  const Instant taken = std::chrono::steady_clock::now();
  const std::optional<microseconds> burst = ParseMicros(TryReadFile(folder + "/cpu.max.burst").value_or(""));
  std::optional<CpuState> state = ReadQuotaAlone(mount, path);
  if (!state) return std::nullopt;
  state->sample.taken = taken;
  state->sample.cpu_time = ToDuration(ParseKeyed(stat, "usage_usec"), microseconds(1));
  state->sample.periods = ParseKeyed(stat, "nr_periods");
  state->sample.throttled_periods = ParseKeyed(stat, "nr_throttled");
  state->burst = burst.value_or(microseconds());
  return state;
}

bool IsInForce(const Mount& mount, const SavedCap& cap) {
  const std::optional<CpuState> now = ReadQuotaAlone(mount, cap.path);
  return now && cap.IsInForce(*now);
}

void WriteCpuMax(const Mount& mount, const std::string& path, const CpuMax& value) {
  const std::string text = ToString(value);
  const std::string folder = JoinPath(mount.path, path);
  const UniqueFd file(open((folder + "/cpu.max").c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (file && write(file.get(), text.data(), text.size()) == std::ssize(text)) return;
  const int error = errno;
  if (!IsFolder(folder)) return;
  throw std::runtime_error(
      "cannot write " + folder + "/cpu.max: " + std::generic_category().message(error) +
      (error == EROFS || error == EACCES ? "; enforcement needs the cgroup tree writable, as root" : ""));
}

}  // namespace nodeledger::cgroups
