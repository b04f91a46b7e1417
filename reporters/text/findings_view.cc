#include "reporters/text/findings_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reporters/cures.h"
#include "reporters/dump.h"

namespace nodeledger {

std::string RenderFindings(const ClusterFindings& findings, const TextStyle& style) {
  constexpr std::ptrdiff_t kShownOfEachCode = 10;
  constexpr std::array kColours = {Colour::kRed, Colour::kYellow, Colour::kBold};
  std::string text;
  for (auto first = findings.begin(), end = first; first != findings.end(); first = end) {
    const Finding& head = first->first;
    end = std::find_if(first, findings.end(), [&head](const auto& each) {
      return each.first.severity != head.severity || each.first.code != head.code;
    });
    const std::ptrdiff_t count = std::distance(first, end);
    std::vector<Row> rows;
    for (auto each = first; each != end && (style.is_wide || std::ssize(rows) < kShownOfEachCode); ++each) {
      const auto& [finding, nodes] = *each;
      const bool names_node = nodes.empty() || finding.subject == "Node/" + *nodes.begin();
      rows.push_back({fmt::format("{}{}{}: {}", finding.subject, names_node ? "" : " on ",
                                  fmt::join(names_node ? std::set<std::string>() : nodes, ", "), finding.message)});
    }
    if (count > std::ssize(rows))
      rows.push_back({fmt::format("and {} more, which -o wide shows", count - std::ssize(rows))});
    if (const std::string_view cure = CureOf(head.code); !cure.empty())
      rows.push_back({Cell(fmt::format("Cure: {}.", cure), Colour::kGreen)});
    text += (text.empty() ? "" : "\n") +
            style.Paint(fmt::format("{}: {}", ToString(head.severity), head.code),
                        kColours.at(static_cast<std::size_t>(head.severity))) +
            '\n' + RenderTable(rows, style, "  ");
  }
  return text;
}

JsonOutput FindingsJson(const ClusterFindings& findings) {
  return ArrayOf(findings, [](const ClusterFindings::value_type& each) {
    return FindingJson(each.first)
        .Set("nodes", ArrayOf(each.second))
        .Set("cure", JsonOutput::TextOrNull(std::string(CureOf(each.first.code))));
  });
}

}  // namespace nodeledger
