#include "base/result.h"

namespace nodeledger {

const std::string& Status::error() const {
  static const std::string kNone;
  return failure_ ? failure_->message : kNone;
}

void Status::Update(const Status& other) {
  if (ok()) *this = other;
}

}  // namespace nodeledger
