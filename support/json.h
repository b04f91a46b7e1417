#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nodeledger {

// Deeper JSON or YAML is refused.
inline constexpr std::size_t kMaxNesting = 100;

// The text is not JSON or YAML at all, or is beyond a limit.
class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A field has the wrong type or value. The message names the field, and its line if that is known.
class FieldError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class JsonDocument;
class JsonTree;
struct JsonNode;

// A view of one value in a JsonDocument. The document must outlive the view. A missing or null value is "absent", and
// indexing an absent value gives another absent value. If an object repeats a key, the last value wins. Accessors throw
// FieldError on a value of the wrong type.
class JsonView {
 public:
  explicit JsonView(const JsonTree& tree);  // views the tree's root
  static JsonView Absent();

  JsonView operator[](std::string_view key) const;
  explicit operator bool() const { return node_ != nullptr; }

  // Throws FieldError if `key` is absent.
  [[nodiscard]] JsonView Require(std::string_view key) const;

  [[nodiscard]] bool IsObject() const;
  [[nodiscard]] bool IsArray() const;
  // In YamlDialect::kPlain, every scalar is a string, even a number or a boolean.
  [[nodiscard]] bool IsString() const;

  // The text of any scalar, exactly as written, so that an unquoted 0.1 is not rounded.
  [[nodiscard]] std::string Text(std::string_view if_absent = "") const;
  [[nodiscard]] std::int64_t Integer(std::int64_t if_absent = 0) const;
  [[nodiscard]] std::uint64_t Unsigned() const;
  [[nodiscard]] bool Boolean(bool if_absent = false) const;

  // These return an empty vector if the value is absent. Members are sorted by name, and include those that are null.
  [[nodiscard]] std::vector<JsonView> Items() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonView>> Members() const;
  [[nodiscard]] std::vector<std::string> Texts() const;

  // A hash of the value and of its key, if it has one. Values that are written alike have equal digests.
  [[nodiscard]] std::uint64_t Digest() const;

  // A copy of a value that is present, as a document of its own. Paths then begin at this value.
  [[nodiscard]] JsonDocument Detached() const;

  // Such as "spec.containers[0]". Empty for the root, and for an absent value. Its cost grows with the document.
  [[nodiscard]] std::string Path() const;
  [[noreturn]] void Fail(const std::string& problem) const;

 private:
  JsonView(const JsonTree& tree, const JsonNode* node);
  [[nodiscard]] std::pair<std::string, int> PathAndLine() const;

  const JsonTree* tree_;
  const JsonNode* node_;
};

class JsonDocument {
 public:
  // Throws SyntaxError.
  static JsonDocument Parse(std::string_view text);

  explicit JsonDocument(std::unique_ptr<JsonTree> tree);
  JsonDocument(JsonDocument&& other) noexcept;
  JsonDocument& operator=(JsonDocument&& other) noexcept;
  ~JsonDocument();

  [[nodiscard]] JsonView root() const& { return JsonView(*tree_); }
  void root() && = delete;

 private:
  std::unique_ptr<JsonTree> tree_;
};

// Receives one item of a list. `list` holds only the list's fields that came before "items" in the text.
using ItemHandler = std::function<void(JsonView item, JsonView list)>;

// Parses a Kubernetes list without ever holding it as one tree: each element of the top-level "items" is passed to
// `on_item` and then dropped. Returns the list with "items" empty. Throws SyntaxError.
JsonDocument ParseJsonList(std::string_view text, const ItemHandler& on_item);

struct JsonFault {
  std::string message;          // with the line and column
  bool rules_out_yaml = false;  // the text ends too soon, or is nested too deep
};

// Passes on each of the JSON values in a row that `text` holds, with an absent `list`. Of a value with "items" it
// passes on the items instead, one at a time, and `list` has all the other fields. Unlike other JSON, these know their
// lines. If the text has a fault anywhere, it passes on nothing.
std::optional<JsonFault> VisitJsonValues(std::string_view text, const ItemHandler& visit);

}  // namespace nodeledger
