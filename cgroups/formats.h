#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "accounting/usage/cgroup_sample.h"

// Parsers for the text of cgroup files. Each returns an empty result if the text does not parse.

namespace nodeledger::cgroups {

std::optional<std::uint64_t> ParseCounter(std::string_view text);

// Returns the value of `key`, from lines of "key value" in any order.
std::optional<std::uint64_t> ParseKeyed(std::string_view text, std::string_view key);

// Returns `count` times `unit`. Empty if `count` is empty, or if the product would overflow.
std::optional<Duration> ToDuration(std::optional<std::uint64_t> count, Duration unit);

// cpuacct.usage_percpu; empty if it does not parse.
std::vector<Duration> ParsePerCpu(std::string_view text);

// Quota and period in microseconds. The quota "max" or -1 is unlimited.
std::optional<Limit> ParseCpuLimit(std::string_view quota, std::optional<std::uint64_t> period);

// "max" is unlimited, and so is the huge number that stands for it on cgroup v1.
std::optional<Limit> ParseMemoryLimit(std::string_view text);

// Parses the line of memory.numa_stat that starts with `key`, in the syntax of cgroup v1 or v2. Returns each NUMA
// node's value times `unit`.
std::optional<std::map<int, std::uint64_t>> ParseNumaLine(std::string_view text, std::string_view key,
                                                          std::uint64_t unit);

// The "some" line of a pressure file.
std::optional<Stall> ParsePressure(std::string_view text);

// 2097152 for the "2MB" of hugetlb.2MB.current.
std::optional<std::uint64_t> ParsePageSize(std::string_view text);

}  // namespace nodeledger::cgroups
