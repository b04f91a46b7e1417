#include "support/file_events.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace nodeledger {

void ReadFileEvents(int inotify, const std::function<void(const FileEvent&)>& on_event) {
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(inotify, buffer.data(), buffer.size())) > 0;) {
    for (std::string_view events(buffer.data(), size); !events.empty();) {
      inotify_event event{};
      std::memcpy(&event, events.data(), sizeof event);
      const std::string_view padded = events.substr(sizeof event, event.len);
      on_event({event.wd, event.mask, padded.substr(0, padded.find('\0'))});
      events.remove_prefix(sizeof event + event.len);
    }
  }
}

}  // namespace nodeledger
