#include "agent/drop_in/go_flags.h"

#include <algorithm>

#include "support/text.h"

namespace nodeledger {
namespace {

std::string ReadSwitch(const std::string& name, std::string_view value) {
  const std::string word = ToLower(value);
  if (word == "1" || word == "t" || word == "true") return "true";
  if (word == "0" || word == "f" || word == "false") return "false";
  throw std::runtime_error('-' + name + ": \"" + std::string(value) + "\" is neither true nor false");
}

}  // namespace

GoArguments ParseGoArguments(const std::vector<std::string>& arguments, const std::vector<Key>& theirs,
                             const std::vector<Key>& ours) {
  std::vector<Key> known = theirs;
  known.insert(known.end(), ours.begin(), ours.end());
  GoArguments parsed;
  for (auto next = arguments.begin(); next != arguments.end();) {
    std::string_view text = *next++;
    if (text == "--") {
      parsed.positional.insert(parsed.positional.end(), next, arguments.end());
      break;
    }
    if (text == "-" || (!RemovePrefix(text, "--") && !RemovePrefix(text, "-"))) {
      parsed.positional.emplace_back(text);
      continue;
    }
    const bool is_joined = text.find('=') != std::string_view::npos;
    const std::string name(text == "h" ? "help" : TakeUntil(text, '='));
    const auto key = std::ranges::find(known, name, &Key::name);
    if (key == known.end()) throw std::runtime_error(Unknown("flag", name, NamesOf(known)));
    if (!is_joined && !key->is_switch && next == arguments.end())
      throw std::runtime_error('-' + name + " needs a value");
    std::string value(text);
    if (key->is_switch) value = is_joined ? ReadSwitch(name, text) : "true";
    if (!key->is_switch && !is_joined) value = *next++;
    if (key - known.begin() < std::ssize(theirs)) {
      parsed.flags[name] = value;
    } else {
      parsed.ours.push_back("--" + name + '=' + value);
    }
  }
  return parsed;
}

}  // namespace nodeledger
