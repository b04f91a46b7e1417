#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nodeledger {

// How a JsonDocument is stored; for support/ alone. Each change on a node has us read several documents, so one takes
// two blocks of memory whatever its size: the values in the order of the text, and their characters.
struct JsonNode {
  enum class Kind : std::uint8_t { kNull, kLiteral, kString, kArray, kObject };  // a literal is a number, true or false
  struct Span {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  Kind kind = Kind::kNull;
  int line = 0;              // in YAML
  std::uint32_t extent = 1;  // itself and all below it
  Span key;
  Span text;

  [[nodiscard]] bool IsContainer() const { return kind == Kind::kArray || kind == Kind::kObject; }
  [[nodiscard]] const JsonNode* First() const { return this + 1; }
  // Its next sibling, which is also where its children end.
  [[nodiscard]] const JsonNode* Next() const { return this + extent; }
};

class JsonTree {
 public:
  void Reserve(std::size_t json_bytes) {
    constexpr std::size_t kUsualBytesPerValue = 16;
    nodes_.reserve(json_bytes / kUsualBytesPerValue);
    characters_.reserve(json_bytes);
  }
  void Clear() {
    nodes_.clear();
    characters_.clear();
    taken_ = 0;
  }

  // A key or text may come in pieces. EndKey or Add takes all that were spelled since.
  void Spell(std::string_view piece) { characters_ += piece; }
  std::string_view EndKey() { return View(key_ = Take()); }
  void Add(JsonNode::Kind kind, int line = 0) {
    nodes_.push_back({.kind = kind, .line = line, .key = key_, .text = Take()});
    key_ = {};
    if (nodes_.back().IsContainer()) open_.push_back(nodes_.size() - 1);
  }
  void Close() {
    nodes_[open_.back()].extent = static_cast<std::uint32_t>(nodes_.size() - open_.back());
    open_.pop_back();
  }
  // Makes what has come so far readable, though the root is still open.
  void ExtendRoot() { nodes_.front().extent = static_cast<std::uint32_t>(nodes_.size()); }

  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] const JsonNode* root() const { return nodes_.data(); }
  [[nodiscard]] std::string_view View(JsonNode::Span span) const {
    return {characters_.data() + span.start, span.size};
  }

 private:
  JsonNode::Span Take() {
    const JsonNode::Span span{taken_, static_cast<std::uint32_t>(characters_.size()) - taken_};
    taken_ += span.size;
    return span;
  }

  std::vector<JsonNode> nodes_;
  std::string characters_;
  std::uint32_t taken_ = 0;
  JsonNode::Span key_;
  std::vector<std::size_t> open_;
};

}  // namespace nodeledger
