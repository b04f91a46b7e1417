#pragma once

// The config files of resource-topology-exporter.

#include "agent/drop_in/peer.h"

namespace nodeledger {

// Reads the daemon's files and the extra one. Throws std::runtime_error, naming the file.
void ReadRteFiles(Translator& rte);

// The values that count, as a daemon's file.
std::string EncodeRteFile(const Translator& rte);

}  // namespace nodeledger
