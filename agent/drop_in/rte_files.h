#pragma once

// The config files of resource-topology-exporter.

#include "agent/drop_in/peer.h"

namespace nodeledger {

// Reads RTE's daemon/config.yaml, its drop-in files, and RTE's extra config file. Throws std::runtime_error, naming the
// file.
void ReadRteFiles(Translator& rte);

// Returns the effective settings in the format of RTE's daemon/config.yaml.
std::string EncodeRteFile(const Translator& rte);

}  // namespace nodeledger
