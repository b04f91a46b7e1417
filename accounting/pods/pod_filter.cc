#include "accounting/pods/pod_filter.h"

#include <fnmatch.h>

#include <algorithm>

namespace nodeledger {

bool PodFilter::Excludes(const PodName& pod) const {
  if (!only_namespace.empty() && pod.ns != only_namespace) return true;
  return std::ranges::any_of(excluded, [&pod](const std::string& pattern) {
    return fnmatch(pattern.c_str(), (pod.ns + '/' + pod.name).c_str(), FNM_PATHNAME) == 0;
  });
}

}  // namespace nodeledger
