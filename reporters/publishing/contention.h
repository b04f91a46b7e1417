#pragma once

#include <deque>
#include <map>
#include <string>

#include "base/time.h"

namespace nodeledger {

// Tells a stray edit, which is repaired, from a program that keeps writing our object, which is not fought: every
// write makes schedulers retry their pending pods.
class Contention {
 public:
  // `writer` replaced what we had published. Deletions have no writer.
  void NoteOverwrite(const std::string& writer, Instant now);

  // Until then we leave the object to rival(). It moves on with each of the rival's writes.
  [[nodiscard]] Instant yield_until() const { return yield_until_; }
  [[nodiscard]] const std::string& rival() const { return rival_; }

 private:
  std::map<std::string, std::deque<Instant>> recent_;
  Instant yield_until_;
  std::string rival_;
};

}  // namespace nodeledger
