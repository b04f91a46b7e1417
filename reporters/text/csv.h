#pragma once

#include <string>
#include <vector>

namespace nodeledger {

// One record of RFC 4180, ended by a line feed. A cell that a spreadsheet could take for a formula gets an apostrophe
// before it, so no cell may be a negative number.
std::string CsvLine(const std::vector<std::string>& cells);

}  // namespace nodeledger
