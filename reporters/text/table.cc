#include "reporters/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "accounting/values/resource_list.h"
#include "support/text.h"

namespace nodeledger {

std::string TextStyle::Paint(const std::string& text, Colour colour) const {
  constexpr std::array<const char*, 7> kCodes = {"0", "1", "2", "31", "33", "32", "36"};
  if (!has_colour || colour == Colour::kPlain || text.empty()) return Printable(text);
  return std::string("\x1b[") + kCodes.at(static_cast<std::size_t>(colour)) + 'm' + Printable(text) + "\x1b[0m";
}

std::string RenderTable(const std::vector<Row>& rows, const TextStyle& style, const std::string& indent) {
  constexpr std::size_t kGap = 3;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], Printable(row[i].text).size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += style.Paint(row[i].text, row[i].colour);
      if (i + 1 < row.size()) line.append(widths[i] + kGap - Printable(row[i].text).size(), ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string AmountOrDash(const std::optional<Quantity>& amount, std::string_view resource) {
  return amount ? Readable(*amount, resource) : "-";
}

std::string Counted(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace nodeledger
