#include "support/json.h"

#include <xxhash.h>

#include <algorithm>

#include "support/json_tree.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Kind = JsonNode::Kind;

}  // namespace

JsonView::JsonView(const JsonTree& tree) : JsonView(tree, tree.root()) {}

JsonView::JsonView(const JsonTree& tree, const JsonNode* node)
    : tree_(&tree), node_(node == nullptr || node->kind == Kind::kNull ? nullptr : node) {}

JsonView JsonView::Absent() {
  static const JsonDocument kNothing = JsonDocument::Parse("null");
  return kNothing.root();
}

JsonView JsonView::operator[](std::string_view key) const {
  if (node_ == nullptr) return *this;
  if (!IsObject()) Fail("expected a mapping");
  const JsonNode* last = nullptr;
  for (const JsonNode* member = node_->First(); member != node_->Next(); member = member->Next()) {
    if (tree_->View(member->key) == key) last = member;
  }
  return {*tree_, last};
}

JsonView JsonView::Require(std::string_view key) const {
  const JsonView member = (*this)[key];
  if (!member) Fail(std::string(key) + " is missing");
  return member;
}

bool JsonView::IsObject() const { return node_ != nullptr && node_->kind == Kind::kObject; }

bool JsonView::IsArray() const { return node_ != nullptr && node_->kind == Kind::kArray; }

bool JsonView::IsString() const { return node_ != nullptr && node_->kind == Kind::kString; }

std::string JsonView::Text(std::string_view if_absent) const {
  if (node_ == nullptr) return std::string(if_absent);
  if (node_->IsContainer()) Fail("expected a single value, not a mapping or list");
  return std::string(tree_->View(node_->text));
}

std::int64_t JsonView::Integer(std::int64_t if_absent) const {
  if (node_ == nullptr) return if_absent;
  const std::optional<std::int64_t> number = ParseNumber<std::int64_t>(Text());
  if (!number) Fail('"' + Text() + "\" is not a whole number");
  return *number;
}

std::uint64_t JsonView::Unsigned() const {
  if (node_ == nullptr) return 0;
  const std::optional<std::uint64_t> number = ParseNumber<std::uint64_t>(Text());
  if (!number) Fail('"' + Text() + "\" is not a count");
  return *number;
}

bool JsonView::Boolean(bool if_absent) const {
  if (node_ == nullptr) return if_absent;
  if (const std::optional<bool> truth = ParseBoolean(Text())) return *truth;
  Fail('"' + Text() + "\" is neither true nor false");
}

std::vector<JsonView> JsonView::Items() const {
  std::vector<JsonView> items;
  if (node_ == nullptr) return items;
  if (!IsArray()) Fail("expected a list");
  for (const JsonNode* item = node_->First(); item != node_->Next(); item = item->Next())
    items.push_back({*tree_, item});
  return items;
}

std::vector<std::pair<std::string, JsonView>> JsonView::Members() const {
  std::vector<std::pair<std::string, JsonView>> members;
  if (node_ == nullptr) return members;
  if (!IsObject()) Fail("expected a mapping");
  for (const JsonNode* member = node_->First(); member != node_->Next(); member = member->Next())
    members.emplace_back(tree_->View(member->key), JsonView(*tree_, member));

  // Go writes map keys in sorted order, so there is usually nothing to sort.
  const auto name = &std::pair<std::string, JsonView>::first;
  if (std::ranges::adjacent_find(members, std::greater_equal(), name) == members.end()) return members;
  std::ranges::reverse(members);
  std::ranges::stable_sort(members, {}, name);
  const auto has_same_name = [](const auto& a, const auto& b) { return a.first == b.first; };
  members.erase(std::unique(members.begin(), members.end(), has_same_name), members.end());
  return members;
}

std::vector<std::string> JsonView::Texts() const {
  std::vector<std::string> texts;
  for (const JsonView item : Items()) texts.push_back(item.Text());
  return texts;
}

std::uint64_t JsonView::Digest() const {
  std::uint64_t digest = 0;
  if (node_ == nullptr) return digest;
  for (const JsonNode* at = node_; at != node_->Next(); ++at) {
    digest += std::uint64_t{at->extent} << 8U | static_cast<std::uint8_t>(at->kind);
    for (const std::string_view text : {tree_->View(at->key), tree_->View(at->text)})
      digest = XXH3_64bits_withSeed(text.data(), text.size(), digest);
  }
  return digest;
}

JsonDocument JsonView::Detached() const {
  return JsonDocument(std::make_unique<JsonTree>(*node_, tree_->characters()));
}

// The field's path is found here, by walking down from the root, so that views need not carry their paths.
std::pair<std::string, int> JsonView::PathAndLine() const {
  std::string field;
  const JsonNode* at = tree_->root();
  int line = at->line;
  while (node_ != nullptr && at != node_) {
    const bool is_in_list = at->kind == Kind::kArray;
    std::size_t index = 0;
    for (at = at->First(); at->Next() <= node_; at = at->Next()) ++index;
    field += is_in_list ? '[' + std::to_string(index) + ']' : '.' + std::string(tree_->View(at->key));
    if (at->line != 0) line = at->line;
  }
  if (field.starts_with('.')) field.erase(0, 1);
  return {field, line};
}

std::string JsonView::Path() const { return PathAndLine().first; }

void JsonView::Fail(const std::string& problem) const {
  const auto [field, line] = PathAndLine();
  throw FieldError((line == 0 ? "" : "line " + std::to_string(line) + ": ") + (field.empty() ? "" : field + ": ") +
                   problem);
}

JsonDocument::JsonDocument(std::unique_ptr<JsonTree> tree) : tree_(std::move(tree)) {}
JsonDocument::JsonDocument(JsonDocument&& other) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&& other) noexcept = default;
JsonDocument::~JsonDocument() = default;

}  // namespace nodeledger
