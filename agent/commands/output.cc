#include "agent/commands/output.h"

#include <unistd.h>

#include <set>
#include <thread>

#include "support/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "support/yaml_output.h"

namespace nodeledger {
namespace {

constexpr std::chrono::seconds kWatchPause(2);

bool IsTerminal() { return isatty(STDOUT_FILENO) == 1 && Variable("TERM") != "dumb"; }

}  // namespace

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    ThrowErrno("cannot write to standard output");
}

void Warn(const std::string& text) {
  static std::set<std::string> said;  // --watch would otherwise repeat each warning
  if (said.insert(text).second) static_cast<void>(std::fprintf(stderr, "nodeledger: %s\n", Printable(text).c_str()));
}

TextStyle StyleFor(const Options& options) {
  return {IsTerminal() && Variable("NO_COLOR").empty(), options.output == "wide"};
}

std::string Structured(const Options& options, const char* name, JsonOutput value) {
  const JsonOutput document = JsonOutput::Object().Set(name, std::move(value));
  return options.output == "json" ? document.Indented() + '\n' : ToYaml(document);
}

void Show(const Options& options, const std::function<std::string()>& answer) {
  const char* separator = options.output == "yaml" ? "---\n" : "\n";
  for (std::optional<std::string> shown;; std::this_thread::sleep_for(kWatchPause)) {
    const std::string text = answer();
    if (!options.watch) return Print(text);
    if (text == shown) continue;
    if (IsTerminal()) Print("\x1b[H\x1b[2J");
    Print((shown && !IsTerminal() ? separator : "") + text);
    shown = text;
  }
}

}  // namespace nodeledger
