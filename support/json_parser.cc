#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <limits>

#include "support/json.h"
#include "support/json_output.h"
#include "support/json_tree.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using boost::json::error_code;
using Kind = JsonNode::Kind;
using Piece = boost::json::string_view;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kLongestText = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t kLongestQuote = 20;
constexpr std::size_t kMostReserved = 64 << 10;

// Boost.JSON's handler interface.
// NOLINTBEGIN(readability-identifier-naming,readability-convert-member-functions-to-static)
class Builder {
 public:
  static constexpr std::size_t max_object_size = kLongestText;
  static constexpr std::size_t max_array_size = kLongestText;
  static constexpr std::size_t max_key_size = kLongestText;
  static constexpr std::size_t max_string_size = kLongestText;

  Builder(JsonTree& whole, const ItemHandler* on_item) : whole_(whole), on_item_(on_item) {}

  bool on_document_begin(error_code& /*error*/) { return true; }
  bool on_document_end(error_code& /*error*/) { return true; }
  bool on_comment_part(Piece /*piece*/, error_code& /*error*/) { return true; }
  bool on_comment(Piece /*piece*/, error_code& /*error*/) { return true; }

  bool on_key_part(Piece piece, std::size_t /*size*/, error_code& /*error*/) { return AppendText(piece); }
  bool on_string_part(Piece piece, std::size_t /*size*/, error_code& /*error*/) { return AppendText(piece); }
  bool on_number_part(Piece piece, error_code& /*error*/) { return AppendText(piece); }
  bool on_key(Piece piece, std::size_t /*size*/, error_code& /*error*/) {
    AppendText(piece);
    const bool is_items = tree_->EndKey() == "items";
    items_follow_ = is_items && on_item_ != nullptr && tree_ == &whole_ && whole_.depth() == 1;
    return true;
  }

  bool on_string(Piece piece, std::size_t /*size*/, error_code& /*error*/) { return Add(Kind::kString, piece); }
  bool on_int64(std::int64_t /*value*/, Piece piece, error_code& /*error*/) { return Add(Kind::kLiteral, piece); }
  bool on_uint64(std::uint64_t /*value*/, Piece piece, error_code& /*error*/) { return Add(Kind::kLiteral, piece); }
  bool on_double(double /*rounded*/, Piece piece, error_code& /*error*/) { return Add(Kind::kLiteral, piece); }
  bool on_bool(bool value, error_code& /*error*/) { return Add(Kind::kLiteral, value ? "true" : "false"); }
  bool on_null(error_code& /*error*/) { return Add(Kind::kNull); }
  bool on_object_begin(error_code& /*error*/) { return Add(Kind::kObject); }
  bool on_object_end(std::size_t /*size*/, error_code& /*error*/) { return Close(); }

  // When items are passed to on_item_, "items" stays empty in the list's tree, and each item is built in item_.
  bool on_array_begin(error_code& /*error*/) {
    const bool has_items = items_follow_;
    Add(Kind::kArray);
    if (!has_items) return true;
    whole_.Close();
    whole_.ExtendRoot();
    tree_ = &item_;
    return true;
  }
  bool on_array_end(std::size_t /*size*/, error_code& /*error*/) {
    if (tree_->depth() != 0) return Close();
    tree_ = &whole_;
    return true;
  }

 private:
  bool AppendText(Piece piece) {
    tree_->AppendText({piece.data(), piece.size()});
    return true;
  }

  bool Add(Kind kind, Piece last_piece = "") {
    AppendText(last_piece);
    tree_->Add(kind);
    items_follow_ = false;
    return HandOverItem();
  }

  bool Close() {
    tree_->Close();
    return HandOverItem();
  }

  bool HandOverItem() {
    if (tree_ != &item_ || item_.depth() != 0) return true;
    (*on_item_)(JsonView(item_), JsonView(whole_));
    item_.Clear();
    return true;
  }

  JsonTree& whole_;
  const ItemHandler* on_item_;
  JsonTree item_;
  JsonTree* tree_ = &whole_;
  bool items_follow_ = false;
};
// NOLINTEND(readability-identifier-naming,readability-convert-member-functions-to-static)

// Returns the number of bytes read: the first value and the white space after it, or everything up to the error.
std::size_t ReadValue(std::string_view text, JsonTree& tree, const ItemHandler* on_item, error_code& error) {
  if (text.size() > kLongestText) throw SyntaxError("larger than 4 GiB");
  const std::size_t mark = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  boost::json::basic_parser<Builder> parser(options, tree, on_item);
  return mark + parser.write_some(false, text.data() + mark, text.size() - mark, error);
}

[[noreturn]] void Refuse(std::string_view text, std::size_t offset, const error_code& error) {
  if (error == boost::json::error::too_deep)
    throw SyntaxError("nested more than " + std::to_string(kMaxNesting) + " deep");
  const std::string_view before = text.substr(0, offset);
  const std::string_view after = text.substr(before.size(), kLongestQuote);
  const std::string place = "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " +
                            std::to_string(before.size() - before.rfind('\n')) + ": ";
  if (error == boost::json::error::incomplete) throw SyntaxError(place + "the JSON ends too soon");
  throw SyntaxError(place + (error ? error.message() : "text after the JSON") + " at " + JsonOutput(after).Compact());
}

JsonDocument Read(std::string_view text, const ItemHandler* on_item) {
  auto tree = std::make_unique<JsonTree>();
  if (on_item == nullptr) tree->Reserve(std::min(text.size(), kMostReserved));
  error_code error;
  const std::size_t end = ReadValue(text, *tree, on_item, error);
  if (error || end != text.size()) Refuse(text, end, error);
  return JsonDocument(std::move(tree));
}

}  // namespace

JsonDocument JsonDocument::Parse(std::string_view text) { return Read(text, nullptr); }

JsonDocument ParseJsonList(std::string_view text, const ItemHandler& on_item) { return Read(text, &on_item); }

std::vector<std::string_view> SplitJsonValues(std::string_view text) {
  const ItemHandler drop = [](JsonView /*item*/, JsonView /*list*/) {};
  std::vector<std::string_view> values;
  while (!text.empty()) {
    JsonTree tree;
    error_code error;
    const std::size_t end = ReadValue(text, tree, &drop, error);
    const bool is_alone = values.empty() && end == text.size();
    if (error || (!is_alone && tree.root()->kind != Kind::kObject)) return {};
    values.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return values;
}

}  // namespace nodeledger
