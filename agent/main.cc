#include <cstdio>

#include "agent/commands/commands.h"
#include "agent/daemon.h"
#include "agent/options.h"
#include "support/text.h"

namespace nodeledger {
namespace {

ExitCode Run(const Options& options) {
  switch (options.command) {
    case Options::Command::kDump:
      return RunDump(options);
    case Options::Command::kCheck:
      return RunCheck(options);
    case Options::Command::kRelease:
      return RunRelease(options);
    case Options::Command::kAggregate:
    case Options::Command::kAgent:
      break;
  }
  return RunDaemon(options);
}

}  // namespace
}  // namespace nodeledger

int main(int argc, char** argv) {
  try {
    const auto options = nodeledger::ParseOptions({argv, static_cast<std::size_t>(argc)});
    return options ? nodeledger::Run(*options) : nodeledger::kExitSuccess;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "nodeledger: %s\n", nodeledger::Printable(error.what()).c_str()));
    return nodeledger::kExitFailure;
  }
}
