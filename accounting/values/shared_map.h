#pragma once

#include <functional>
#include <initializer_list>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace nodeledger {

// A sorted map by name, whose copies share their entries until one of them is changed. Threads may use different
// copies at the same time.
template <typename Value>
class SharedMap {
 public:
  using Entries = std::map<std::string, Value, std::less<>>;

  SharedMap() = default;
  SharedMap(std::initializer_list<typename Entries::value_type> entries) : SharedMap(entries.begin(), entries.end()) {}
  template <std::input_iterator Iterator>
  SharedMap(Iterator first, Iterator last)
      : entries_(first == last ? nullptr : std::make_shared<Entries>(first, last)) {}

  // NOLINTBEGIN(readability-identifier-naming): as in std::map
  [[nodiscard]] auto begin() const { return entries().begin(); }
  [[nodiscard]] auto end() const { return entries().end(); }
  [[nodiscard]] auto find(std::string_view name) const { return entries().find(name); }
  [[nodiscard]] bool contains(std::string_view name) const { return entries().contains(name); }
  // NOLINTEND(readability-identifier-naming)
  [[nodiscard]] bool empty() const { return !entries_; }
  [[nodiscard]] std::size_t size() const { return entries().size(); }

  // Adds the entry if it is missing. The reference must not be used after this map has been copied.
  Value& operator[](std::string name) {
    if (entries_.use_count() != 1) entries_ = std::make_shared<Entries>(entries());
    return (*entries_)[std::move(name)];
  }

  bool operator==(const SharedMap& other) const { return entries_ == other.entries_ || entries() == other.entries(); }

 private:
  [[nodiscard]] const Entries& entries() const {
    static const Entries kNone;
    return entries_ ? *entries_ : kNone;
  }

  std::shared_ptr<Entries> entries_;  // null if there are none
};

}  // namespace nodeledger
