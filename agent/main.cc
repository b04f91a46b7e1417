#include <cstdio>

#include "agent/commands/commands.h"
#include "agent/daemon.h"
#include "agent/host_plugins.h"
#include "agent/options.h"
#include "support/text.h"

namespace nodeledger {
namespace {

ExitCode Run(const Options& options) {
  using Command = Options::Command;
  const std::map<Command, ExitCode (*)(const Options&)> commands = {
      {Command::kAgent, RunDaemon},      {Command::kAggregate, RunDaemon},
      {Command::kDump, RunDump},         {Command::kCheck, RunCheck},
      {Command::kRelease, RunRelease},   {Command::kZones, RunZones},
      {Command::kPods, RunPods},         {Command::kQuotas, RunQuotas},
      {Command::kExplain, RunExplain},   {Command::kFit, RunFit},
      {Command::kCapture, RunCapture},   {Command::kWithdraw, RunWithdraw},
      {Command::kStranded, RunStranded}, {Command::kFindings, RunFindings},
      {Command::kTrace, RunTrace},       {Command::kStatement, RunStatement},
      {Command::kAdvise, RunAdvise},     {Command::kReport, RunReport}};
  return commands.at(options.command)(options);
}

}  // namespace
}  // namespace nodeledger

int main(int argc, char** argv) {
  try {
    nodeledger::ShunHostPluginsIfStatic();
    while (true) {
      const auto options = nodeledger::ParseOptions({argv, static_cast<std::size_t>(argc)});
      const nodeledger::ExitCode code = options ? nodeledger::Run(*options) : nodeledger::kExitSuccess;
      if (code != nodeledger::kStartAgain) return code;
    }
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "nodeledger: %s\n", nodeledger::Printable(error.what()).c_str()));
    const auto* with_code = dynamic_cast<const nodeledger::ExitError*>(&error);
    return with_code == nullptr ? nodeledger::kExitFailure : with_code->code();
  }
}
