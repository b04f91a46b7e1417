#include "support/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/text.h"

namespace nodeledger {

using nlohmann::json;

namespace {

struct Step {
  std::string name;  // ".key" or "[3]"
  const json* value;
};

// Searching for a value only when something is wrong with it keeps views free of any bookkeeping.
bool FindPath(const json& from, const json* wanted, std::vector<Step>& path) {
  if (&from == wanted) return true;
  if (!from.is_structured()) return false;
  std::size_t index = 0;
  for (auto child = from.begin(); child != from.end(); ++child, ++index) {
    path.push_back({from.is_object() ? '.' + child.key() : '[' + std::to_string(index) + ']', &*child});
    if (FindPath(*child, wanted, path)) return true;
    path.pop_back();
  }
  return false;
}

std::string Dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

}  // namespace

// nlohmann/json's SAX interface.
// NOLINTBEGIN(readability-identifier-naming)
class TreeBuilder {
 public:
  explicit TreeBuilder(const ItemHandler* on_item) : on_item_(on_item), document_(json(), {}) {}

  JsonDocument Parse(std::string_view text) && {
    json::sax_parse(text, this);
    return std::move(document_);
  }

  bool null() { return Add(nullptr); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(std::int64_t value) { return Add(value); }
  bool number_unsigned(std::uint64_t value) { return Add(value); }
  bool number_float(double /*rounded*/, const std::string& text) { return Add(text); }
  bool string(const std::string& text) { return Add(text); }
  static bool binary(json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return Open(json::object()); }
  bool start_array(std::size_t /*size*/) { return Open(json::array()); }
  bool end_object() { return Close(); }
  bool end_array() { return Close(); }

  bool key(const std::string& name) {
    if (open_.size() == 1) in_items_ = on_item_ != nullptr && name == "items";
    member_ = &(*open_.back())[name];
    return true;
  }

  static bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const json::exception& error) {
    const std::string_view message = error.what();
    throw SyntaxError(std::string(message.substr(message.find("] ") + 2, kLongestMessage)));
  }

 private:
  static constexpr std::size_t kLongestMessage = 200;  // it quotes the input

  json& Place(json value) {
    if (open_.empty()) return *document_.tree_ = std::move(value);
    if (open_.back()->is_object()) return *member_ = std::move(value);
    return open_.back()->emplace_back(std::move(value));
  }

  bool Add(json value) {
    Place(std::move(value));
    return HandOverItem();
  }

  bool Open(json container) {
    if (open_.size() == kMaxNesting) throw SyntaxError("nested more than " + std::to_string(kMaxNesting) + " deep");
    open_.push_back(&Place(std::move(container)));
    return true;
  }

  bool Close() {
    open_.pop_back();
    return HandOverItem();
  }

  bool HandOverItem() {
    if (!in_items_ || open_.size() != 2 || !open_.back()->is_array()) return true;
    const JsonDocument item(std::move(open_.back()->back()), {});
    open_.back()->clear();
    (*on_item_)(item.root(), document_.root());
    return true;
  }

  const ItemHandler* on_item_;
  JsonDocument document_;
  std::vector<json*> open_;
  json* member_ = nullptr;
  bool in_items_ = false;
};
// NOLINTEND(readability-identifier-naming)

JsonView::JsonView(const JsonDocument& document, const json* value)
    : document_(&document), value_(value == nullptr || value->is_null() ? nullptr : value) {}

JsonView JsonView::Absent() {
  static const JsonDocument kNothing = JsonDocument::Parse("null");
  return kNothing.root();
}

JsonView JsonView::operator[](std::string_view key) const {
  if (value_ == nullptr) return *this;
  if (!value_->is_object()) Fail("expected a mapping");
  const auto member = value_->find(key);
  return {*document_, member == value_->end() ? nullptr : &*member};
}

JsonView JsonView::Require(std::string_view key) const {
  const JsonView member = (*this)[key];
  if (!member) Fail(std::string(key) + " is missing");
  return member;
}

bool JsonView::IsObject() const { return value_ != nullptr && value_->is_object(); }

bool JsonView::IsArray() const { return value_ != nullptr && value_->is_array(); }

std::string JsonView::Text(std::string_view if_absent) const {
  if (value_ == nullptr) return std::string(if_absent);
  if (value_->is_structured()) Fail("expected a single value, not a mapping or list");
  return value_->is_string() ? value_->get<std::string>() : Dump(*value_);
}

std::int64_t JsonView::Integer(std::int64_t if_absent) const {
  if (value_ == nullptr) return if_absent;
  const std::optional<std::int64_t> number = ParseNumber<std::int64_t>(Text());
  if (!number) Fail('"' + Text() + "\" is not a whole number");
  return *number;
}

std::uint64_t JsonView::Unsigned() const {
  if (value_ == nullptr) return 0;
  if (value_->is_number_unsigned()) return value_->get<std::uint64_t>();
  const std::optional<std::uint64_t> number = ParseNumber<std::uint64_t>(Text());
  if (!number) Fail('"' + Text() + "\" is not a count");
  return *number;
}

bool JsonView::Boolean(bool if_absent) const {
  if (value_ == nullptr) return if_absent;
  if (const std::optional<bool> truth = ParseBoolean(Text())) return *truth;
  Fail('"' + Text() + "\" is neither true nor false");
}

std::vector<JsonView> JsonView::Items() const {
  std::vector<JsonView> items;
  if (value_ == nullptr) return items;
  if (!value_->is_array()) Fail("expected a list");
  for (const json& item : *value_) items.push_back({*document_, &item});
  return items;
}

std::vector<std::pair<std::string, JsonView>> JsonView::Members() const {
  std::vector<std::pair<std::string, JsonView>> members;
  if (value_ == nullptr) return members;
  if (!value_->is_object()) Fail("expected a mapping");
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    members.emplace_back(member.key(), JsonView(*document_, &*member));
  }
  return members;
}

std::vector<std::string> JsonView::Texts() const {
  std::vector<std::string> texts;
  for (const JsonView item : Items()) texts.push_back(item.Text());
  return texts;
}

std::string JsonView::Serialize() const { return value_ == nullptr ? "null" : Dump(*value_); }

void JsonView::Fail(const std::string& problem) const {
  std::vector<Step> path;
  FindPath(*document_->tree_, value_, path);
  path.insert(path.begin(), {"", document_->tree_.get()});
  std::string field;
  std::string line;
  for (const Step& step : path) {
    field += step.name;
    const auto known = document_->lines_.find(step.value);
    if (known != document_->lines_.end()) line = "line " + std::to_string(known->second) + ": ";
  }
  if (field.starts_with('.')) field.erase(0, 1);
  throw FieldError(line + (field.empty() ? "" : field + ": ") + problem);
}

JsonDocument JsonDocument::Parse(std::string_view text) { return TreeBuilder(nullptr).Parse(text); }

JsonDocument::JsonDocument(json&& tree, Lines lines) : lines_(std::move(lines)) {
  auto root_line = lines_.extract(&tree);
  tree_ = std::make_unique<json>(std::move(tree));
  if (root_line) lines_.emplace(tree_.get(), root_line.mapped());
}

JsonDocument::JsonDocument(JsonDocument&& other) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&& other) noexcept = default;
JsonDocument::~JsonDocument() = default;

JsonDocument ParseJsonList(std::string_view text, const ItemHandler& on_item) {
  return TreeBuilder(&on_item).Parse(text);
}

std::vector<std::string_view> SplitJsonValues(std::string_view text) {
  if (json::accept(text)) return {text};
  std::vector<std::string_view> values;
  std::istringstream stream{std::string(text)};
  for (std::size_t start = 0; !Trim(text.substr(start)).empty(); start += values.back().size()) {
    try {
      json value;
      stream >> value;
    } catch (const json::exception&) {
      return {};
    }
    if (!stream.good()) return {};
    values.push_back(text.substr(start, static_cast<std::size_t>(stream.tellg()) - start));
    if (!values.back().ends_with('}')) return {};
  }
  return values;
}

std::string QuoteJson(std::string_view text) { return Dump(text); }

std::string ApplyMergePatch(std::string_view target, std::string_view patch) {
  json merged = json::parse(target);
  merged.merge_patch(json::parse(patch));
  return Dump(merged);
}

}  // namespace nodeledger
