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

// --watch would otherwise repeat each warning.
std::set<std::string>& Said() {
  static std::set<std::string> said;
  return said;
}

}  // namespace

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    ThrowErrno("cannot write to standard output");
}

void Warn(const std::string& text) {
  if (Said().insert(text).second) static_cast<void>(std::fprintf(stderr, "nodeledger: %s\n", Printable(text).c_str()));
}

const std::set<std::string>& WarningsSoFar() { return Said(); }

void WarnOfFailed(const Ledger& ledger, std::initializer_list<const char*> sources) {
  for (const char* source : sources) {
    if (const Status status = ledger.StatusOfSource(source); !status) Warn(std::string(source) + ": " + status.error());
  }
}

void WarnOfUnknownPhases(const Ledger& ledger) {
  for (const PodEntry& pod : ledger.pods) {
    if (!pod.may_have_ended) continue;
    Warn("cannot tell whether " + pod.Subject() + " has finished, so what it holds may be free" +
         (ledger.snapshot().pods ? "" : ": " + ledger.snapshot().pods.error()));
  }
}

void ShowProgress(std::string_view what, std::size_t count) {
  constexpr std::size_t kStep = 500;  // a page
  static const bool kIsWanted = isatty(STDERR_FILENO) == 1 && Variable("TERM") != "dumb";
  static bool is_shown = false;
  if (!kIsWanted || count % kStep != 0 || (count == 0 && !is_shown)) return;
  is_shown = count != 0;
  const std::string line = is_shown ? "listing " + std::string(what) + ": " + std::to_string(count) : "";
  static_cast<void>(std::fprintf(stderr, "\r\x1b[K%s", line.c_str()));
}

TextStyle StyleFor(const Options& options) {
  return {IsTerminal() && Variable("NO_COLOR").empty(), options.output == "wide"};
}

std::string Structured(const Options& options, const char* name, JsonOutput value) {
  return Structured(options, JsonOutput::Object().Set(name, std::move(value)));
}

std::string Structured(const Options& options, const JsonOutput& document) {
  return options.output == "json" ? document.Indented() + '\n' : ToYaml(document);
}

void Show(Observer& observer, const std::function<std::string()>& answer) {
  const Options& options = observer.options();
  const char* separator = options.output == "yaml" ? "---\n" : "\n";
  for (std::optional<std::string> shown;; std::this_thread::sleep_for(kWatchPause)) {
    observer.StartAfresh();
    const std::string text = answer();
    if (!options.watch) return Print(text);
    if (text == shown) continue;
    if (IsTerminal()) Print("\x1b[H\x1b[2J");
    Print((shown && !IsTerminal() ? separator : "") + text);
    shown = text;
  }
}

}  // namespace nodeledger
