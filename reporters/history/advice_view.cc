#include "reporters/history/advice_view.h"

#include <fmt/format.h>

#include "support/text.h"

namespace nodeledger::advice {
namespace {

constexpr std::size_t kAdviceShown = 20;

std::string RenderOne(const Advice& advice, std::size_t number, const TextStyle& style) {
  const auto readable = [&advice](Quantity amount) { return Readable(amount, advice.resource); };
  const std::string saving = advice.saving ? "; this frees " + readable(*advice.saving) + ' ' + advice.resource : "";
  std::vector<Row> workloads = {{"WORKLOAD", "PODS", "REQUESTED", "USED-NOW"}};
  for (const Workload& each : advice.workloads)
    workloads.push_back(
        {each.subject, std::to_string(each.pods), readable(each.requested), AmountOrDash(each.used, advice.resource)});
  return style.Paint(fmt::format("{}. {} {} ({})", number, advice.subject, HeadlineOf(advice), advice.resource),
                     Colour::kBold) +
         '\n' + RenderTable({{"Evidence: " + advice.evidence + '.'}}, style, "   ") +
         (advice.workloads.empty() ? "" : RenderTable(workloads, style, "     ")) +
         RenderTable({{Cell(ActionOf(advice) + saving + '.', Colour::kGreen)}}, style, "   ");
}

JsonOutput OneJson(const Advice& advice) {
  const auto workload_json = [&advice](const Workload& each) {
    return JsonOutput::Object()
        .Set("workload", each.subject)
        .Set("pods", each.pods)
        .Set("requested", each.requested)
        .Set("used", advice.resource == kCpu ? Millicores(each.used) : each.used);
  };
  return JsonOutput::Object()
      .Set("code", advice.code)
      .Set("subject", advice.subject)
      .Set("resource", advice.resource)
      .Set("saving", advice.saving)
      .Set("evidence", advice.evidence)
      .Set("set", advice.setting)
      .Set("value", advice.value)
      .Set("workloads", ArrayOf(advice.workloads, workload_json));
}

}  // namespace

std::string_view HeadlineOf(const Advice& advice) {
  static const std::map<std::string_view, std::string_view> kHeadlines = {
      {"at-ceiling", "sits at its ceiling"},
      {"idle-pinned-cpus", "has pinned CPUs that idle"},
      {"loose-ceiling", "allows far more than it needs"},
      {"over-requested", "reserves far more than its peak"},
      {"overhead-too-high", "declares more overhead than its pods have"},
      {"overhead-too-low", "declares less overhead than its pods have"},
      {"unused-guarantee", "is guaranteed far more than it needs"}};
  return kHeadlines.at(advice.code);
}

std::string ActionOf(const Advice& advice) { return "Set " + advice.setting + " to " + advice.value.ToString(); }

std::vector<std::string> Reservations(const Advised& advised, Duration least_history) {
  const std::size_t all = advised.judged + advised.too_new.size() + advised.poorly_measured.size();
  std::vector<std::string> sentences;
  if (!advised.too_new.empty()) {
    sentences.push_back(
        fmt::format("Too little history for {} of {}: advice needs {}{}. --min-history sets that.",
                    advised.too_new.size(), Counted(all, "subject"), FormatAge(least_history),
                    advised.judged == 0 ? ", and the longest is " + FormatAge(advised.longest_history) : ""));
  }
  if (!advised.poorly_measured.empty()) {
    sentences.push_back(fmt::format("Not judged: {} whose pods were measured for under 90% of their time.",
                                    Counted(advised.poorly_measured.size(), "subject")));
  }
  if (advised.exempt != 0) sentences.push_back(fmt::format("Idle by design: {}.", Counted(advised.exempt, "subject")));
  if (advised.advice.empty() && advised.judged != 0)
    sentences.push_back(fmt::format("No advice for the {} judged.", Counted(advised.judged, "subject")));
  if (all == 0) sentences.emplace_back("There are no quotas or pods to judge.");
  return sentences;
}

std::string RenderAdvice(const Advised& advised, Duration least_history, const TextStyle& style) {
  const std::size_t shown = style.is_wide ? advised.advice.size() : std::min(advised.advice.size(), kAdviceShown);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : "\n") + RenderOne(advised.advice[i], i + 1, style);
  const std::vector<std::string> reservations = Reservations(advised, least_history);
  if (shown != 0 && (shown < advised.advice.size() || !reservations.empty())) text += '\n';
  if (shown < advised.advice.size())
    text += fmt::format("And {} more, which -o wide shows.\n", advised.advice.size() - shown);
  for (const std::string& sentence : reservations) text += style.Paint(sentence, Colour::kYellow) + '\n';
  if (!style.is_wide) return text;
  for (const std::string& id : advised.too_new) text += style.Paint("  too little history: " + id) + '\n';
  for (const std::string& id : advised.poorly_measured) text += style.Paint("  poorly measured: " + id) + '\n';
  return text;
}

JsonOutput AdviceJson(const Advised& advised, Duration least_history) {
  return JsonOutput::Object()
      .Set("advice", ArrayOf(advised.advice, OneJson))
      .Set("judged", advised.judged)
      .Set("idleByDesign", advised.exempt)
      .Set("tooLittleHistory", ArrayOf(advised.too_new))
      .Set("poorlyMeasured", ArrayOf(advised.poorly_measured))
      .Set("notes", ArrayOf(Reservations(advised, least_history)));
}

}  // namespace nodeledger::advice
