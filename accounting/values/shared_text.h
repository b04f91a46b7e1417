#pragma once

#include <memory>
#include <string>

namespace nodeledger {

// An immutable string whose copies share one value.
class SharedText {
 public:
  SharedText() = default;
  SharedText(const std::string& text) : text_(text.empty() ? nullptr : std::make_shared<const std::string>(text)) {}
  SharedText(const char* text) : SharedText(std::string(text)) {}

  const std::string& operator*() const {
    static const std::string kEmpty;
    return text_ ? *text_ : kEmpty;
  }

  bool operator==(const SharedText& other) const { return **this == *other; }

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace nodeledger
