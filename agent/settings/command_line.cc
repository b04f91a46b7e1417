#include "agent/settings/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "agent/settings/flags.h"
#include "agent/settings/self_help.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr const char* kFooter = R"(Examples:
  nodeledger fit -f deployment.yaml         which nodes would admit it, and how often
  nodeledger stranded                       which free CPUs and devices no pod can use
  nodeledger findings                       what is wrong, and the cures
  nodeledger zones --node NAME              who has which CPUs there
  nodeledger quotas -n batch --watch        real use against each ceiling
  nodeledger statement --month 2027-01      what each team used
  nodeledger advise                         whose quota is wasted
  nodeledger report cluster.html            all of that on one page
  nodeledger explain demo/web               why this pod is or is not pinned
  nodeledger trace demo/web --for 10s       what else runs on its pinned CPUs
  nodeledger capture bug.tar.gz             make a bug report
  nodeledger pods --from bug.tar.gz         and replay it anywhere
  nodeledger check --objects quotas/        check a folder of quotas
  nodeledger --kubeconfig FILE              run the node agent
  nodeledger --shadow                       compare with the exporter that is already there)";

bool IsSwitch(const CLI::Option& option) { return option.get_expected_min() == 0; }

std::vector<Key> KeysOf(const CLI::App& app, bool with_general) {
  std::vector<Key> keys;
  for (const CLI::Option* option : app.get_options()) {
    if (!with_general && (option->get_group() == kGeneral || option->get_group() == kAsInKubectl)) continue;
    const bool is_list = !IsSwitch(*option) && option->get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll;
    for (const std::string& name : option->get_lnames()) keys.push_back({name, IsSwitch(*option), is_list});
  }
  return keys;
}

// Reverses the arguments, as CLI11 expects. Also splits "--flag=" into the flag and an empty value, because CLI11 would
// read "--listen= --shadow" as the address "--shadow".
std::vector<std::string> Prepare(const std::vector<std::string>& arguments) {
  std::vector<std::string> prepared;
  for (const std::string& argument : arguments) {
    const bool is_empty = argument.starts_with("--") && argument.find('=') == argument.size() - 1;
    prepared.push_back(is_empty ? argument.substr(0, argument.size() - 1) : argument);
    if (is_empty) prepared.emplace_back();
  }
  std::ranges::reverse(prepared);
  return prepared;
}

}  // namespace

CommandLine::CommandLine(Options& options)
    : options_(options),
      app_(std::make_unique<CLI::App>("Keeps a true ledger of a Kubernetes node, by NUMA zone and by quota.",
                                      "nodeledger")) {
  CLI::App& app = *app_;
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.footer(kFooter);
  app.get_formatter()->column_width(42);
  app.set_version_flag("--version", "nodeledger " NODELEDGER_VERSION);
  app.add_flag("--dump", dump_, "Print the ledger as one JSON document and exit");
  app.add_option("--config,--config-file", options.config_file,
                 "The config file; by default NODELEDGER_CONFIG, or else /etc/nodeledger/config.yaml")
      ->option_text("FILE");
  app.add_option("--from", options.from, "Read this capture instead of the host and the API server")
      ->option_text("FILE");
  AddKubectlFlags(app, options);
  AddKeyFlags(app, options);
  AddCommands(app, options);
  app.add_subcommand("completion", "Print a script for shell completion")
      ->add_option("SHELL", shell_, "bash or zsh")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh"}));
  app.add_subcommand("manual", "Print the man page")->group("");
}

CommandLine::~CommandLine() = default;

std::vector<Key> CommandLine::Keys() const { return KeysOf(*app_, false); }

std::vector<Key> CommandLine::AllFlags() const { return KeysOf(*app_, true); }

bool CommandLine::Parse(const std::vector<std::string>& arguments, bool may_run_agent) {
  try {
    app_->parse(Prepare(arguments));
  } catch (const CLI::Success& done) {
    app_->exit(done);
    return false;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + "; see nodeledger --help");
  }
  if (!shell_.empty() || app_->got_subcommand("manual")) {
    std::cout << (shell_.empty() ? ManPage(*app_) : CompletionScript(*app_, shell_));
    return false;
  }
  if (dump_ && options_.command != Options::Command::kAgent)
    throw std::runtime_error("--dump cannot be combined with another command");
  if (dump_) options_.command = Options::Command::kDump;
  if (may_run_agent || options_.command != Options::Command::kAgent) return true;
  std::cout << app_->help();
  return false;
}

std::optional<std::vector<std::string>> CommandLine::Completions(const std::vector<std::string>& words) const {
  return StaticCompletions(*app_, words);
}

Settings CommandLine::Flags() const {
  Settings flags;
  for (const Key& key : Keys()) {
    const CLI::Option& option = *app_->get_option("--" + key.name);
    if (option.count() > 0) flags.push_back({key.name, option.results(), "--" + key.name});
  }
  return flags;
}

void CommandLine::Apply(const Setting& setting) {
  if (setting.values.empty()) return;
  CLI::Option& option = *app_->get_option("--" + setting.key);
  const std::string& word = setting.values.back();
  if (IsSwitch(option) && !ParseBoolean(word))
    throw std::runtime_error(setting.origin + ": \"" + word + "\" is neither true nor false");
  try {
    option.add_result(setting.values);
    option.run_callback();
  } catch (const CLI::ParseError& error) {
    std::string_view problem = error.what();
    RemovePrefix(problem, "--" + setting.key + ": ");
    throw std::runtime_error(setting.origin + ": " + std::string(problem));
  }
}

}  // namespace nodeledger
