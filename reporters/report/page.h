#pragma once

#include "reporters/report/content.h"

namespace nodeledger::report {

// One HTML page that loads nothing else. It applies KeepToNamespace if the content is for a namespace.
std::string RenderPage(Content content);

}  // namespace nodeledger::report
