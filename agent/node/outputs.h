#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "reporters/node_output.h"
#include "reporters/withdrawal.h"

namespace nodeledger {

// One output of the node agent: a row of the table in outputs.cc.
struct OutputSpec {
  std::string_view name;
  // Returns null if the settings leave the output nothing to do.
  std::unique_ptr<NodeOutput> (*make)(const OutputContext& context) = nullptr;
  // Deletes what the output has published, and may throw kube::ApiError. Null if there is nothing to delete.
  void (*withdraw)(Withdrawer& withdrawer) = nullptr;
  // The help text of the flag that turns the output on or off. Null if the output has no flag of its own.
  const char* help = nullptr;
  bool is_on_by_default = true;

  // --no-NAME for an output that is on by default, and --NAME for one that is off.
  [[nodiscard]] std::string Flag() const { return (is_on_by_default ? "--no-" : "--") + std::string(name); }
};

// The names of the outputs whose flags were given.
using OutputFlags = std::set<std::string_view>;

std::span<const OutputSpec> NodeOutputSpecs();

// `name` must be in the table.
bool IsOutputOn(std::string_view name, const OutputFlags& flags);

std::vector<std::unique_ptr<NodeOutput>> MakeNodeOutputs(const OutputFlags& flags, const OutputContext& context);

}  // namespace nodeledger
