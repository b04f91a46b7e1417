#pragma once

#include <deque>
#include <map>
#include <string>

#include "base/time.h"

namespace nodeledger {

// Distinguishes a stray edit, which we repair, from a program that keeps writing our object.
// We back off from such a program, because every write makes schedulers retry their pending pods.
class Contention {
 public:
  // Records that `writer` replaced what we had published. For a deletion, `writer` is empty.
  void NoteOverwrite(const std::string& writer, Instant now);

  // Until this time we leave the object to rival(). Each further write by the rival extends the time.
  [[nodiscard]] Instant yield_until() const { return yield_until_; }
  [[nodiscard]] const std::string& rival() const { return rival_; }

 private:
  std::map<std::string, std::deque<Instant>> recent_;
  Instant yield_until_;
  std::string rival_;
};

}  // namespace nodeledger
