#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/commands/present_state.h"
#include "reporters/history/advice_view.h"

namespace nodeledger {

ExitCode RunAdvise(const Options& options) {
  Observer observer(options);
  observer.RequireSubject();
  StoredHistory stored(observer.objects(), options.ns);
  stored.Load(DaysOfAdvice(stored.today()));
  const ClusterNodes cluster = ReadChosenNodes(observer, true);
  const advice::Advised advised = PresentState(observer).Advise(cluster, stored);
  Print(IsStructured(options) ? Structured(options, AdviceJson(advised, options.least_history))
                              : RenderAdvice(advised, options.least_history, StyleFor(options)));
  return stored.has_gap() ? kExitFailure : kExitSuccess;
}

}  // namespace nodeledger
