#pragma once

// Each rule judges one resource of a quota, a namespace or a RuntimeClass that has enough history.

#include "accounting/advice/advice.h"

namespace nodeledger::advice {

struct Subject {
  std::string id;
  const history::Record& record;
  const QuotaEntry* quota = nullptr;  // null for a namespace or a RuntimeClass
  std::vector<const LivePod*> pods;   // without those that are exempt
};

// For these, `resource` is CPU or memory.
std::optional<Advice> AdviseOnRequests(const Subject& subject, const char* resource);
std::optional<Advice> AdviseOnGuarantee(const Subject& quota, const char* resource);
std::optional<Advice> AdviseOnOverhead(const Subject& runtime_class, const char* resource, Quantity declared);

// `key` is one of the quota's.
std::optional<Advice> AdviseOnFullKey(const Subject& quota, const std::string& key);
std::optional<Advice> AdviseOnLooseKey(const Subject& quota, const std::string& key);

std::optional<Advice> AdviseOnPinnedCpus(const Subject& space);

}  // namespace nodeledger::advice
