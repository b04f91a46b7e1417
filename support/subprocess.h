#pragma once

#include <chrono>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace nodeledger {

// Runs a program found on PATH, without a shell or standard input, and returns its standard output. `environment` is
// added to our own environment. The program is killed at the timeout, or when a stop is requested. Throws
// std::runtime_error unless the program exits with 0; if it failed by itself, the message has the end of its stderr.
std::string RunProgram(const std::vector<std::string>& command, const std::map<std::string, std::string>& environment,
                       std::chrono::seconds timeout, const std::stop_token& stop);

}  // namespace nodeledger
