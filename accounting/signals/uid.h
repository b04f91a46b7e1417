#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace nodeledger {

// The UID of an API object, held in place: a std::string of that length takes twice the room.
class Uid {
 public:
  static constexpr std::size_t kLongest = 36;

  Uid() = default;
  // The API server makes none that is longer; any more is cut off.
  Uid(std::string_view text) { text.copy(text_.data(), text_.size()); }
  Uid(const std::string& text) : Uid(std::string_view(text)) {}
  Uid(const char* text) : Uid(std::string_view(text)) {}

  [[nodiscard]] std::string ToString() const { return {text_.begin(), std::ranges::find(text_, '\0')}; }

  bool operator==(const Uid& other) const = default;
  std::strong_ordering operator<=>(const Uid& other) const { return View().compare(other.View()) <=> 0; }

 private:
  [[nodiscard]] std::string_view View() const { return {text_.data(), text_.size()}; }

  std::array<char, kLongest> text_{};
};

}  // namespace nodeledger
