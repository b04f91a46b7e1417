#include "support/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <unordered_map>

#include "support/json_tree.h"

namespace nodeledger {
namespace {

using nlohmann::json;

// Towards kMaxAliasExpansion, a string counts as one extra value for every kBytesPerValue bytes.
constexpr std::size_t kBytesPerValue = 64;

[[noreturn]] void Refuse(const YAML::Mark& mark, const std::string& problem) {
  throw SyntaxError("line " + std::to_string(mark.line + 1) + ": " + problem);
}

// In YAML a lone carriage return ends a line, but yaml-cpp reads past it, so one comment could swallow the whole file.
std::string WithoutBareReturns(std::string text) {
  const bool is_utf16 = text.find('\0') != std::string::npos;
  for (std::size_t i = 0; i < text.size() && !is_utf16; ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  return text;
}

class DocumentBuilder : public YAML::EventHandler {
 public:
  [[nodiscard]] const YAML::Mark& start() const { return start_; }
  [[nodiscard]] bool empty() const { return root_.is_null(); }

  JsonDocument Take() && {
    lines_[&root_] = root_line_;
    auto tree = std::make_unique<JsonTree>();
    Store(root_, *tree);
    return JsonDocument(std::move(tree));
  }

  void OnDocumentStart(const YAML::Mark& mark) override { start_ = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { Add({.mark = mark, .anchor = anchor}); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    Add({.tree = text, .size = 1 + text.size() / kBytesPerValue, .mark = mark, .anchor = anchor});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) Refuse(mark, "an alias refers to a value that contains it");
    CountExpansion(mark, target->second.size);
    if (open_.size() + target->second.depth > kMaxNesting) RefuseDepth(mark);
    Add({.tree = target->second.tree, .size = target->second.size, .depth = target->second.depth, .mark = mark});
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open({.tree = json::array(), .depth = 1, .mark = mark, .anchor = anchor});
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open({.tree = json::object(), .depth = 1, .mark = mark, .anchor = anchor});
  }

  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Value {
    json tree;
    std::size_t size = 1;
    std::size_t depth = 0;
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<std::string> key;  // in a mapping, while its value is being read
    int key_line = 0;
  };

  void Store(const json& value, JsonTree& tree) const {
    using Kind = JsonNode::Kind;
    const auto known = lines_.find(&value);
    const int line = known == lines_.end() ? 0 : known->second;
    if (value.is_string()) tree.AppendText(value.get_ref<const std::string&>());
    if (!value.is_structured()) return tree.Add(value.is_null() ? Kind::kNull : Kind::kString, line);
    tree.Add(value.is_array() ? Kind::kArray : Kind::kObject, line);
    for (auto child = value.begin(); child != value.end(); ++child) {
      if (value.is_object()) tree.AppendText(child.key());
      tree.EndKey();
      Store(*child, tree);
    }
    tree.Close();
  }

  [[noreturn]] static void RefuseDepth(const YAML::Mark& mark) {
    Refuse(mark, "nested more than " + std::to_string(kMaxNesting) + " deep");
  }

  void CountExpansion(const YAML::Mark& mark, std::size_t values) {
    expansion_ += values;
    if (expansion_ > kMaxAliasExpansion) Refuse(mark, "aliases expand to more than a million values");
  }

  void Open(Value container) {
    if (open_.size() == kMaxNesting) RefuseDepth(container.mark);
    open_.push_back(std::move(container));
  }

  void Close() {
    Value container = std::move(open_.back());
    open_.pop_back();
    Add(std::move(container));
  }

  // Applies the merge key <<. A mapping's own keys win over merged keys, and earlier merged keys win over later ones.
  static void Merge(json& into, const Value& from) {
    for (const json& mapping : from.tree.is_array() ? from.tree : json::array({from.tree})) {
      if (!mapping.is_object()) Refuse(from.mark, "only mappings can be merged with <<");
      for (auto member = mapping.begin(); member != mapping.end(); ++member) into.emplace(member.key(), *member);
    }
  }

  void Add(Value value) {
    if (value.anchor != YAML::NullAnchor) {
      CountExpansion(value.mark, value.size);
      anchors_[value.anchor] = value;
    }
    if (open_.empty()) {
      root_ = std::move(value.tree);
      root_line_ = value.mark.line + 1;
      return;
    }
    Value& parent = open_.back();
    parent.size += value.size;
    parent.depth = std::max(parent.depth, value.depth + 1);
    if (parent.tree.is_array()) {
      parent.tree.push_back(std::move(value.tree));
    } else if (!parent.key) {
      if (value.tree.is_structured())
        Refuse(value.mark, "a key must be plain text; is this a template that is not rendered yet?");
      parent.key = value.tree.is_null() ? "null" : value.tree.get<std::string>();
      parent.key_line = value.mark.line + 1;
    } else if (const std::string key = *std::exchange(parent.key, std::nullopt); key == "<<") {
      Merge(parent.tree, value);
    } else {
      // lines_ can be keyed by address, because a mapping's members keep their addresses when the mapping moves.
      lines_[&(parent.tree[key] = std::move(value.tree))] = parent.key_line;
    }
  }

  YAML::Mark start_;
  json root_;
  int root_line_ = 0;
  std::unordered_map<const json*, int> lines_;
  std::vector<Value> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t expansion_ = 0;
};

}  // namespace

void ParseYamlDocuments(const std::string& text, const std::function<void(JsonDocument)>& on_document) {
  std::istringstream stream(WithoutBareReturns(text));
  try {
    YAML::Parser parser(stream);
    for (int previous_start = -1;;) {
      DocumentBuilder builder;
      if (!parser.HandleNextDocument(builder)) return;
      // At a token that cannot start a document, yaml-cpp yields empty documents forever without advancing.
      if (builder.start().pos == previous_start) Refuse(builder.start(), "unexpected character");
      previous_start = builder.start().pos;
      if (!builder.empty()) on_document(std::move(builder).Take());
    }
  } catch (const YAML::Exception& error) {
    Refuse(error.mark, error.msg);
  }
}

JsonDocument ParseYaml(const std::string& text) {
  std::optional<JsonDocument> first;
  ParseYamlDocuments(text, [&first](JsonDocument document) {
    if (!first) first = std::move(document);
  });
  return first ? std::move(*first) : JsonDocument::Parse("null");
}

}  // namespace nodeledger
