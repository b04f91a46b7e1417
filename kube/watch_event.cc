#include "kube/watch_event.h"

#include "kube/api_error.h"

namespace nodeledger::kube {

void DispatchWatchEvent(std::string_view line, const OnWatchEvent& on_event) {
  const JsonDocument event = JsonDocument::Parse(line);
  const std::string type = event.root().Require("type").Text();
  const JsonView object = event.root().Require("object");
  if (type == "ERROR")
    throw ApiError(object["code"].Integer(kFirstServerError), object["message"].Text("the watch failed"));
  on_event(type, object);
}

}  // namespace nodeledger::kube
