#pragma once

// Terminal output. All text passes through Printable here, so that an object's name cannot inject escape codes.

#include <optional>
#include <string>
#include <vector>

#include "accounting/values/quantity.h"

namespace nodeledger {

enum class Colour { kPlain, kBold, kFaint, kRed, kYellow, kGreen, kCyan };

struct TextStyle {
  bool has_colour = false;
  bool is_wide = false;

  [[nodiscard]] std::string Paint(const std::string& text, Colour colour = Colour::kPlain) const;
};

struct Cell {
  Cell(std::string content, Colour shade = Colour::kPlain) : text(std::move(content)), colour(shade) {}
  Cell(const char* content) : text(content) {}

  std::string text;
  Colour colour = Colour::kPlain;
};
using Row = std::vector<Cell>;

// Columns are aligned as kubectl does it. An empty cell of the last column adds no space.
std::string RenderTable(const std::vector<Row>& rows, const TextStyle& style, const std::string& indent = "");

// An amount in readable units, or a dash.
std::string AmountOrDash(const std::optional<Quantity>& amount, std::string_view resource);

// Such as "1 node" or "3 nodes".
std::string Counted(std::size_t count, const char* noun);

}  // namespace nodeledger
