#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace nodeledger {

// The UID of an API object, stored inline because a std::string of that length takes twice the memory.
class Uid {
 public:
  static constexpr std::size_t kLongest = 36;

  Uid() = default;
  // Truncates text beyond kLongest. The API server never generates a longer UID.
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
