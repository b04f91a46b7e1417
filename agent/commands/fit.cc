#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "collectors/objects/workload_file.h"
#include "reporters/text/fit_view.h"

namespace nodeledger {

ExitCode RunFit(const Options& options) {
  Observer observer(options);
  const Ledger ledger = observer.BuildLedger(observer.Observe({.rates = false, .admission_defaults = true}));
  ExitCode code = kExitSuccess;
  std::string text;
  JsonOutput verdicts = JsonOutput::Array();
  for (const auto& [subject, pod] : ReadWorkloads(options.argument, options.ns, observer.admission_defaults())) {
    const Fit fit = FitPod(ledger, pod);
    text += RenderFit(subject, fit, ledger, StyleFor(options));
    verdicts.Append(FitJson(subject, fit, ledger));
    if (fit.verdict == Fit::Verdict::kRefused) code = kExitFindings;
    if (fit.verdict == Fit::Verdict::kUnknown && code == kExitSuccess) code = kExitFailure;
  }
  Print(IsStructured(options) ? Structured(options, "verdicts", std::move(verdicts)) : text);
  return code;
}

}  // namespace nodeledger
