#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// The metrics of the exporter that we stand in for, under its names and with our figures.
std::unique_ptr<NodeOutput> MakePeerMetrics(const OutputContext& context);

// Those of resource-topology-exporter that are about writing the NodeResourceTopology.
void AddRteWrites(const PublishStatus& status, const std::string& node_name, Exposition& out);

}  // namespace nodeledger
