#pragma once

// Short ways to write values in tests, and how GoogleTest prints them.

#include <gmock/gmock.h>

#include <ostream>

#include "accounting/finding.h"
#include "accounting/values/id_set.h"
#include "accounting/values/quantity.h"
#include "support/files.h"
#include "support/json_output.h"
#include "support/text.h"

namespace nodeledger {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline Quantity Q(std::string_view text) { return *Quantity::Parse(text); }

inline void PrintTo(const Quantity& amount, std::ostream* out) { *out << amount.ToString(); }
inline void PrintTo(const IdSet& ids, std::ostream* out) { *out << '{' << ids.ToString() << '}'; }
inline void PrintTo(const Status& status, std::ostream* out) { *out << (status ? "ok" : status.error()); }
inline void PrintTo(const Finding& finding, std::ostream* out) { *out << finding.code << ": " << finding.message; }

inline std::vector<std::string> CodesOf(const Findings& findings) {
  std::vector<std::string> codes;
  for (const Finding& finding : findings) codes.push_back(finding.code);
  return codes;
}

inline std::string Serialize(JsonView value) { return JsonOutput::CopyOf(value).Compact(); }

// Tests run at the top of the checkout.
inline std::string ReadData(const std::string& name) { return ReadFile("tests/data/" + name); }

inline std::vector<JsonDocument> ReadJsonLines(const std::string& name) {
  const std::string text = ReadData(name);
  std::vector<JsonDocument> lines;
  for (const std::string_view line : Split(text, '\n')) lines.push_back(JsonDocument::Parse(line));
  return lines;
}

// Empty if it throws nothing.
template <typename Action>
std::string ErrorOf(const Action& action) {
  return Attempt([&] { static_cast<void>(action()); }).error();
}

}  // namespace nodeledger
