#include "reporters/text/node_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "support/text.h"

namespace nodeledger {

std::string NodeGroups::Render(const TextStyle& style, Colour colour) const {
  constexpr std::size_t kNamesShown = 3;
  std::multimap<std::size_t, std::string, std::greater<>> largest_first;
  for (const auto& [statement, names] : names_) {
    const std::size_t shown = style.is_wide ? names.size() : std::min(names.size(), kNamesShown);
    const std::string list = fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                                         shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
    largest_first.emplace(names.size(), "  " + style.Paint(Counted(names.size(), "node") + ": " + statement, colour) +
                                            "\n    " + style.Paint(list) + '\n');
  }
  std::string text;
  for (const auto& [count, lines] : largest_first) text += lines;
  return text;
}

std::string MarkedName(const ClusterNode& node) {
  return node.name() + (node.source == ClusterNode::Source::kTopology ? "*" : "");
}

std::string ExplainMark(const std::vector<ClusterNode>& nodes, const TextStyle& style) {
  if (std::ranges::count(nodes, ClusterNode::Source::kTopology, &ClusterNode::source) == 0) return "";
  return style.Paint("* judged from its NodeResourceTopology alone", Colour::kFaint) + '\n';
}

JsonOutput NodeHeadJson(const ClusterNode& node) {
  constexpr std::array<const char*, 4> kSources = {"", "host", "NodeState", "NodeResourceTopology"};
  return JsonOutput::Object()
      .Set("name", node.name())
      .Set("source", JsonOutput::TextOrNull(kSources.at(static_cast<std::size_t>(node.source))))
      .Set("writtenAt", JsonOutput::TextOrNull(node.written ? FormatTime(*node.written) : ""));
}

}  // namespace nodeledger
