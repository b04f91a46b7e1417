#pragma once

// The metrics of the exporters that we can stand in for, under their names and with our figures.

#include "reporters/metrics.h"

namespace nodeledger {

void AddNfdMetrics(const AgentFigures& agent, const char* version, Exposition& out);
void AddRteMetrics(const AgentFigures& agent, const std::string& node, Exposition& out);

}  // namespace nodeledger
