#pragma once

#include "accounting/advice/advice.h"
#include "accounting/cluster/cluster_node.h"
#include "reporters/report/trends.h"
#include "reporters/text/findings_view.h"
#include "reporters/text/quotas_view.h"

namespace nodeledger::report {

// All that a report shows.
struct Content {
  WallTime time;
  std::string ns;                                   // of the team that the page is for; empty for the whole cluster
  const std::vector<ClusterNode>* nodes = nullptr;  // null for none
  QuotaLines quotas;
  Trends trends;
  std::optional<history::Statement> statement;  // of this month, by namespace
  ClusterFindings findings;
  Result<advice::Advised> advised;
  Duration least_history{};
  std::vector<std::string> notes;  // what is missing or old
};

// Takes out whatever could tell the team of `content.ns` about another namespace. The history, the advice and the
// notes must be that team's already.
void KeepToNamespace(Content& content);

// The data that page.js draws.
JsonOutput ContentJson(const Content& content);

}  // namespace nodeledger::report
