#pragma once

// Sums up many nodes, as the scheduler's messages do.

#include "accounting/cluster/cluster_node.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger {

// The nodes of which the same can be said.
class NodeGroups {
 public:
  void Add(const std::string& statement, std::string node) { names_[statement].push_back(std::move(node)); }

  // Two lines for each group, the largest first: how many nodes and the statement, and then some of their names.
  [[nodiscard]] std::string Render(const TextStyle& style, Colour colour) const;

 private:
  std::map<std::string, std::vector<std::string>> names_;
};

// The node's name, with a mark if only its NodeResourceTopology is known.
std::string MarkedName(const ClusterNode& node);
// The footnote to that mark. Empty if no node has it.
std::string ExplainMark(const std::vector<ClusterNode>& nodes, const TextStyle& style);

// The fields that every command gives for a node: name, source and writtenAt.
JsonOutput NodeHeadJson(const ClusterNode& node);

}  // namespace nodeledger
