#pragma once

#include <chrono>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace nodeledger {

// Runs a program found on PATH, without a shell or standard input, and returns its standard output. `environment` is
// added to ours. Throws std::runtime_error, with the end of its standard error, unless it exits with 0. It is killed
// at the timeout, or when a stop is requested.
std::string RunProgram(const std::vector<std::string>& command, const std::map<std::string, std::string>& environment,
                       std::chrono::seconds timeout, const std::stop_token& stop);

}  // namespace nodeledger
