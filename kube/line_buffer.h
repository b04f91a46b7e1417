#pragma once

#include <string>
#include <string_view>

#include "support/json.h"
#include "support/text.h"

namespace nodeledger::kube {

// Reassembles the lines of a stream whose pieces may be split at any byte.
class LineBuffer {
 public:
  // Well above the server's limit for one object.
  static constexpr std::size_t kLongestLine = 16ULL << 20U;

  // Calls `on_line` for each non-blank line that `piece` completes. Throws SyntaxError if a line is too long.
  template <typename OnLine>
  void Feed(std::string_view piece, const OnLine& on_line) {
    while (piece.find('\n') != std::string_view::npos) {
      const std::string line = std::exchange(partial_, {}).append(TakeUntil(piece, '\n'));
      if (!Trim(line).empty()) on_line(line);
    }
    partial_ += piece;
    if (partial_.size() > kLongestLine) throw SyntaxError("a watch event is longer than 16 MiB");
  }

 private:
  std::string partial_;
};

}  // namespace nodeledger::kube
