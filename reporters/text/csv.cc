#include "reporters/text/csv.h"

#include "support/text.h"

namespace nodeledger {
namespace {

// Some spreadsheets also split at a semicolon, whatever the quotes say.
std::string CsvCell(const std::string& cell) {
  constexpr std::string_view kStartsFormula = "=+-@";
  constexpr std::string_view kLeadsCell = ",;\" ";
  std::string text;
  bool may_start_cell = true;
  for (const char c : Printable(cell)) {
    if (may_start_cell && kStartsFormula.find(c) != std::string_view::npos) text += '\'';
    may_start_cell = kLeadsCell.find(c) != std::string_view::npos;
    text.append(c == '"' ? 2 : 1, c);
  }
  return text.find_first_of(",;\"") == std::string::npos ? text : '"' + text + '"';
}

}  // namespace

std::string CsvLine(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line.append(&cell == cells.data() ? "" : ",").append(CsvCell(cell));
  return line + '\n';
}

}  // namespace nodeledger
