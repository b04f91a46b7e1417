#pragma once

// What the history says should change. docs/advice.md gives each rule.

#include "accounting/history/record.h"
#include "accounting/quota/quota_ledger.h"

namespace nodeledger::advice {

// A pod that is charged now.
struct LivePod {
  const PodCharge* charge = nullptr;
  std::string workload;  // its controller, or else itself, as a finding's subject
  Use used;
  std::size_t pinned_cpus = 0;
  std::size_t idle_cpus = 0;
};

struct Inputs {
  const QuotaLedger& quotas;
  const QuotaInputs& cluster;
  std::vector<LivePod> pods;
  std::map<std::string, ResourceList> declared_overheads;  // by RuntimeClass
  std::map<std::string, history::Record> records;          // of the last days, by id
  std::string ns;                                          // the only one to advise; empty for all
  Duration least_history{};
};

struct Workload {
  std::string subject;
  std::size_t pods = 0;
  Quantity requested;
  std::optional<Quantity> used;  // now; empty unless all its pods are measured
};

struct Advice {
  std::string code;
  std::string subject;
  std::string resource;
  std::optional<Quantity> saving;  // empty if it frees nothing on the nodes
  std::string evidence;
  std::string setting;  // what to set to `value`
  Quantity value;
  std::vector<Workload> workloads;  // the largest causes
};

struct Advised {
  std::vector<Advice> advice;  // the largest saving first
  // These count quotas, namespaces and RuntimeClasses.
  std::size_t judged = 0;
  std::size_t exempt = 0;
  std::vector<std::string> too_new;
  std::vector<std::string> poorly_measured;
  Duration longest_history{};
};

Advised Advise(const Inputs& inputs);

}  // namespace nodeledger::advice
