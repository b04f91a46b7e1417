#include "agent/settings/self_help.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <set>

#include "agent/settings/flags.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// When zsh autoloads the script from fpath, the script runs as the first completion, so it must also complete.
constexpr const char* kZshFirstUse = "[[ -z $compstate ]] || _bash_complete -o default -F _nodeledger\n";

constexpr const char* kAboutConfig =
    "YAML whose keys are the flags without their dashes. Variables such as NODELEDGER_NODE_NAME win over it, and flags "
    "over both.";

const auto kAll = [](const auto* /*item*/) { return true; };

std::vector<const CLI::App*> CommandsOf(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::string Roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '\n') escaped += "\\&";
  }
  return escaped + '\n';
}

std::string Synopsis(const CLI::Option& option) {
  return std::string(
      Trim(option.get_name(option.get_positional(), !option.get_positional()) + ' ' + option.get_option_text()));
}

}  // namespace

std::string CompletionScript(const CLI::App& app, const std::string& shell) {
  std::vector<std::string> commands;
  std::set<std::string> flags;
  std::set<std::string> with_value;
  std::vector<const CLI::App*> owners = CommandsOf(app);
  commands.reserve(owners.size());
  for (const CLI::App* command : owners) commands.push_back(command->get_name());
  owners.push_back(&app);
  for (const CLI::App* owner : owners) {
    for (const CLI::Option* option : owner->get_options(kAll)) {
      std::vector<std::string> names;
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
      flags.insert(names.begin(), names.end());
      for (const std::string& name : option->get_snames()) names.push_back('-' + name);
      if (option->get_expected_min() > 0) with_value.insert(names.begin(), names.end());
    }
  }
  const bool is_zsh = shell == "zsh";
  return fmt::format(R"({}_nodeledger() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
    -o | --output) [[ " ${{COMP_WORDS[*]}} " == *" statement "* ]] && choices="csv json yaml wide" || choices="json yaml wide" ;;
    --by) choices="namespace quota" ;;
    --enforce) choices="cpu inherited" ;;
    completion) choices="bash zsh" ;;
    capture | report | {}) ;;
    *) [[ $word == -* ]] && choices="{}" || choices="{}" ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _nodeledger nodeledger
{}
)",
                     is_zsh ? "#compdef nodeledger\nautoload -U +X bashcompinit && bashcompinit\n" : "",
                     fmt::join(with_value, " | "), fmt::join(flags, " "), fmt::join(commands, " "),
                     is_zsh ? kZshFirstUse : "");
}

std::optional<std::vector<std::string>> StaticCompletions(const CLI::App& app, const std::vector<std::string>& words) {
  const std::vector<const CLI::App*> commands = CommandsOf(app);
  const auto command = std::ranges::find_if(commands, [&words](const CLI::App* each) {
    return std::find(words.begin(), words.end() - 1, each->get_name()) != words.end() - 1;
  });
  std::vector<const CLI::Option*> options = app.get_options([](const CLI::Option* option) {
    return option->get_group() == kAsInKubectl || option->check_lname("kubeconfig") || option->check_lname("from");
  });
  if (command != commands.end()) std::ranges::copy((*command)->get_options(kAll), std::back_inserter(options));
  const std::string previous = words.size() > 1 ? words[words.size() - 2] : "";
  const bool is_format = previous == "-o" || previous == "--output";
  if (is_format && command != commands.end() && (*command)->get_name() == "statement")
    return {{"csv", "json", "yaml", "wide"}};
  if (is_format) return {{"json", "yaml", "wide"}};
  if (previous == "--by") return {{"namespace", "quota"}};
  const auto takes_word = [&previous](const CLI::Option* option) {
    return previous.starts_with('-') && option->check_name(previous) && option->get_expected_min() > 0;
  };
  if (std::ranges::any_of(options, takes_word)) return std::nullopt;
  std::vector<std::string> choices;
  if (words.back().starts_with('-')) {
    for (const CLI::Option* option : options) {
      for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
    }
  } else if (command == commands.end()) {
    for (const CLI::App* each : commands) choices.push_back(each->get_name());
  } else if (std::ranges::any_of(options, &CLI::Option::get_positional)) {
    return std::nullopt;
  }
  return choices;
}

std::string ManPage(const CLI::App& app) {
  std::string page = ".TH NODELEDGER 1 \"\" \"nodeledger " NODELEDGER_VERSION
                     "\"\n.SH NAME\nnodeledger \\- ledger of a Kubernetes node\n"
                     ".SH SYNOPSIS\n.B nodeledger\n[COMMAND] [OPTIONS]\n.SH DESCRIPTION\n" +
                     Roff(app.get_description()) + ".SH COMMANDS\n";
  for (const CLI::App* command : CommandsOf(app)) {
    std::string synopsis = command->get_name();
    for (const CLI::Option* option : command->get_options(kAll)) {
      if (option != command->get_help_ptr())
        synopsis += option->get_required() ? ' ' + Synopsis(*option) : " [" + Synopsis(*option) + ']';
    }
    page += ".TP\n.B " + Roff(synopsis) + Roff(command->get_description());
  }
  for (const std::string& group : app.get_groups()) {
    page += ".SH " + ToUpper(group) + '\n';
    for (const CLI::Option* option :
         app.get_options([&group](const CLI::Option* each) { return each->get_group() == group; })) {
      page += ".TP\n.B " + Roff(Synopsis(*option)) + Roff(option->get_description());
    }
  }
  const std::string footer = app.get_footer();
  return page + ".SH FILES\n.TP\n.B /etc/nodeledger/config.yaml\n" + Roff(kAboutConfig) + ".SH EXAMPLES\n.nf\n" +
         Roff(footer.substr(footer.find('\n') + 1)) + ".fi\n";
}

}  // namespace nodeledger
