#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace nodeledger {

enum class Severity { kError, kWarning, kInfo };

inline std::string_view ToString(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames = {"error", "warning", "info"};
  return kNames.at(static_cast<std::size_t>(severity));
}

// Something an operator should know about. Codes are a stable interface: see docs/findings.md.
struct Finding {
  Severity severity;
  std::string code;
  std::string subject;  // Kind/namespace/name, or Kind/name
  std::string message;

  auto operator<=>(const Finding&) const = default;
};

// Kind/namespace/name, or Kind/name if `ns` is empty. A quota's id has the same form.
inline std::string SubjectOf(std::string_view kind, const std::string& ns, const std::string& name) {
  return std::string(kind) + '/' + (ns.empty() ? "" : ns + '/') + name;
}

// The namespace in a subject, a quota's id or an account's id. Empty if there is none.
inline std::string_view NamespaceOfSubject(std::string_view subject) {
  const std::size_t first = subject.find('/');
  const std::string_view kind = subject.substr(0, first);
  if (first == std::string_view::npos || kind == "File") return {};  // a file's path has slashes of its own
  subject.remove_prefix(first + 1);
  const std::size_t second = subject.find('/');
  return kind == "Namespace" || second != std::string_view::npos ? subject.substr(0, second) : std::string_view();
}

using Findings = std::vector<Finding>;

inline void Append(Findings& findings, const Findings& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

}  // namespace nodeledger
