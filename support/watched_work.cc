#include "support/watched_work.h"

#include <vector>

#include "support/guarded.h"

namespace nodeledger {
namespace {

using WorkList = std::vector<const WatchedWork*>;

// Oldest first.
Guarded<WorkList>& WorkInProgress() {
  static Guarded<WorkList> list;
  return list;
}

}  // namespace

WatchedWork::WatchedWork(const char* what, std::chrono::nanoseconds limit)
    : what_(what), deadline_(std::chrono::steady_clock::now() + limit) {
  WorkInProgress().With([this](WorkList& list) { list.push_back(this); });
}

WatchedWork::~WatchedWork() {
  WorkInProgress().With([this](WorkList& list) { std::erase(list, this); });
}

Status WatchedWork::Liveness(std::chrono::steady_clock::time_point now) {
  return WorkInProgress().With([now](const WorkList& list) -> Status {
    for (const WatchedWork* work : list) {
      if (now > work->deadline_) return Failure{work->what_ + std::string(" has been stuck for over a minute")};
    }
    return {};
  });
}

}  // namespace nodeledger
