#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// In drop-in mode, serves the replaced exporter's metrics, with its metric names and our figures.
std::unique_ptr<NodeOutput> MakePeerMetrics(const OutputContext& context);

// Adds resource-topology-exporter's metrics about writes of the NodeResourceTopology.
void AddRteWrites(const PublishStatus& status, const std::string& node_name, Exposition& out);

}  // namespace nodeledger
