#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace nodeledger {

struct FileEvent {
  int watch = 0;
  std::uint32_t mask = 0;
  std::string_view name;  // empty unless the event is about an entry of a watched folder
};

// Passes on each event that is waiting in a non-blocking inotify descriptor.
void ReadFileEvents(int inotify, const std::function<void(const FileEvent&)>& on_event);

}  // namespace nodeledger
