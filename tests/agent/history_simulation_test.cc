// The aggregator's real keepers of the totals and the history, over fourteen months of simulated time.

#include <numeric>

#include "collectors/objects/core_kinds.h"
#include "collectors/objects/object_store.h"
#include "helpers/dice.h"
#include "helpers/fake_api.h"
#include "helpers/simulated_process.h"
#include "quotas/resource_quota/system.h"
#include "reporters/history/archive.h"
#include "reporters/history/archive_keeper.h"
#include "reporters/totals/book_keeper.h"

namespace nodeledger::history {
namespace {

constexpr int kMeteredNodes = 100;
constexpr int kTeams = 4;
constexpr std::chrono::days kWholeDay(1);

// Its one pod uses a steady number of CPUs.
struct MeteredNode {
  std::string name;
  std::string team;
  int cpus = 0;
  MeterTime clock_error{};
  MeterTime sealed_until{};
  std::vector<std::pair<MeterTime, MeterTime>> sealed;
  WallTime cut_off_until;
};

struct HistoryLeader {
  HistoryLeader(SimulatedServer& server, const Process::Send& send, int number) : api(server, send) {
    memory.writer = std::to_string(number);
    memory.page_bytes = 6000;
  }

  Process api;
  BookMemory memory;
  WriteStatus status;
  WriteQueue queue{200};
  NodeTracker nodes;
  BookKeeper book{queue, status, memory, 30s};
  ArchiveKeeper archive{queue, status, 30s};
  Findings findings;
};

class HistorySimulation : public testing::Test {
 protected:
  HistorySimulation() {
    for (const KindSpec* kind : Kinds()) store_.FeedOf(*kind).EndList();
    for (int team = 0; team < kTeams; ++team) {
      Feed(kNamespaces, fmt::format(R"({{"metadata":{{"name":"team-{0}","uid":"uid-{0}"}}}})", team));
      // The teams have from none to three quotas, each of which covers all their pods.
      for (int quota = 0; quota < team; ++quota)
        Feed(*Kinds().back(),
             fmt::format(R"({{"metadata":{{"name":"q{}","namespace":"team-{}"}},"spec":{{}}}})", quota, team));
    }
  }

  void Start(int nodes) {
    Step(0s);
    for (int i = 0; i < nodes; ++i) {
      const MeterTime error = dice.Between(-400, 400) * 24h + dice.Between(0, 999) * 1ms;
      nodes_.push_back({"node-" + std::to_string(i), "team-" + std::to_string(i % kTeams), 1 + i % 7, error,
                        now.time_since_epoch() + error});
    }
  }

  void Step(std::chrono::seconds time) {
    now += time;
    clock_.Advance(time);
    for (MeteredNode& node : nodes_) Report(node);
    if (now < leaderless_until) return leader.reset();
    // Enough rounds to read, to write, and to hear how that went.
    for (int round = 0; round < 3; ++round) Round();
  }

  // Time runs in long steps, but what has come back gets the short ones that it would really have.
  void Settle() {
    for (int i = 0; i < 6; ++i) Step(50s);
  }

  void RunUntil(WallTime end) {
    while (now < end) {
      const WallTime next =
          std::min({end, now + 20h + dice.Between(0, 30'000) * 1s, leaderless_until > now ? leaderless_until : end});
      Step(next - now);
      if (now == leaderless_until || std::exchange(has_new_leader_, false)) Settle();
    }
  }

  // One fault that lasts across `midnight`, while requests fail in every way.
  void Disturb(Day midnight) {
    const bool is_outage = dice.OneIn(2);
    RunUntil(midnight - dice.Between(1, is_outage ? 100'000 : 30'000) * 1s);
    const WallTime end = std::max<WallTime>(midnight, now) + dice.Between(1, is_outage ? 200'000 : 50'000) * 1s;
    if (is_outage) leaderless_until = end;
    for (MeteredNode& node : nodes_) node.cut_off_until = dice.OneIn(is_outage ? 1000 : 5) ? end : WallTime();
    is_stormy_ = true;
    for (int steps = 5; steps > 0; --steps) Step(std::max((end - now) / steps, 0s));
    Settle();
    is_stormy_ = false;
    Settle();
  }

  Archive Read() {
    Process reader(server, [](Process& /*process*/, const std::string& /*step*/, const Process::Request& request) {
      return request();
    });
    stored = ReadBook(reader).book;
    Archive archive{{}, stored->days, stored->as_of};
    server.List(kHistoriesPath, [&archive](JsonView object) { Shelve(object, Rows::kKept, archive.shelf); });
    return archive;
  }

  static Statement StatementOf(const Archive& archive, const Span& span, Statement::By by = Statement::By::kNamespace) {
    const Archive::Selection selection = archive.Select(span);
    EXPECT_THAT(selection.damage, IsEmpty());
    return MakeStatement(archive.AddUp(span, selection), by);
  }

  [[nodiscard]] int AllCpus() const {
    return std::accumulate(nodes_.begin(), nodes_.end(), 0,
                           [](int sum, const MeteredNode& node) { return sum + node.cpus; });
  }

  void Feed(const KindSpec& kind, const std::string& text) {
    const JsonDocument object = JsonDocument::Parse(text);
    store_.FeedOf(kind).Changed(object.root());
  }

  Dice dice{1};
  SimulatedServer server;
  const Day first_day = Period::Parse("2027-01-01")->first();
  WallTime now = first_day;
  WallTime leaderless_until;
  std::optional<HistoryLeader> leader;
  std::shared_ptr<const TotalsBook> stored;
  std::map<std::string, int> mishaps;  // by request

 private:
  static std::vector<const KindSpec*> Kinds() { return {&kNodeUsages, &kNamespaces, &resource_quota::kKinds.front()}; }

  void Report(MeteredNode& node) {
    if (now < node.cut_off_until) return;
    const MeterTime clock = now.time_since_epoch() + node.clock_error;
    std::erase_if(node.sealed, [&](const auto& batch) {
      return acknowledged_ && batch.second <= acknowledged_->CountedUntil(node.name);
    });
    if (node.sealed.size() < 3 && clock > node.sealed_until)
      node.sealed.emplace_back(std::exchange(node.sealed_until, clock), clock);
    std::vector<std::string> batches;
    for (const auto& [from, to] : node.sealed) {
      batches.push_back(fmt::format(R"({{"from":{},"to":{},"groups":[{{"namespaces":{{"{}":[{},{}]}}}}]}})",
                                    from.count(), to.count(), node.team, (to - from).count() * node.cpus,
                                    (to - from).count()));
    }
    Feed(kNodeUsages, fmt::format(R"({{"metadata":{{"name":"{}","generation":{},"managedFields":[{{"time":"{}"}}]}},
                                       "spec":{{"heartbeatSeconds":60,"meter":{{"version":1,"sealed":[{}],"open":{{"to":{}}}}}}}}})",
                                  node.name, ++generation_, FormatTime(now), fmt::join(batches, ","), clock.count()));
  }

  // Few days close during a storm, so their writes need the shortest odds.
  static int OddsOfMishap(const std::string& step) {
    if (step == "write usagehistories") return 2;
    return step.ends_with("usagehistories") ? 6 : 12;
  }

  std::string Send(const std::string& step, const Process::Request& request) {
    if (!is_stormy_ || !dice.OneIn(OddsOfMishap(step))) return request();
    ++mishaps[step];
    if (dice.OneIn(2)) Attempt(request);
    if (dice.OneIn(2)) throw Killed();  // NOLINT(*-exception-baseclass)
    throw kube::ApiError(kube::kNoResponse, "timed out");
  }

  void Round() {
    if (!leader) {
      const auto send = [this](Process& /*process*/, const std::string& step, const Process::Request& request) {
        return Send(step, request);
      };
      leader.emplace(server, send, ++leaders_);
      has_new_leader_ = true;
      // A new leader lists the reports again, with the batches that the last one had let go of.
      for (MeteredNode& node : nodes_) Report(node);
    }
    clock_.Advance(1s);
    const auto cluster = std::make_shared<ClusterSnapshot>(store_.Read().contents.cluster);
    cluster->taken = clock_.Now();
    cluster->wall_time = now;
    const ClusterLedger ledger = BuildClusterLedger(cluster, leader->nodes);
    leader->queue.BeginRound(clock_.Now());
    leader->findings.clear();
    if (const TotalsBook* book = leader->book.book()) {
      acknowledged_ = leader->memory.book;
      leader->archive.Reconcile(book->days, clock_.Now(), leader->findings);
    }
    leader->book.Reconcile(ledger, leader->nodes, true, leader->archive.archived(), leader->findings);
    leader->queue.EndRound(1s);
    try {
      while (leader->queue.SendNext(leader->api, clock_) == clock_.Now()) {
      }
    } catch (const Killed&) {
      leader.reset();
    }
  }

  FakeClock clock_;
  ObjectStore store_{Kinds(), {}};
  std::vector<MeteredNode> nodes_;
  std::shared_ptr<const TotalsBook> acknowledged_;
  int generation_ = 0;
  int leaders_ = 0;
  bool is_stormy_ = false;
  bool has_new_leader_ = false;
};

TEST_F(HistorySimulation, FourteenMonthsOfStatementsAddUpToTheTotals) {
  Start(kMeteredNodes);
  std::map<std::string, Totals> billed;
  const auto bill = [&](const Archive& archive, const Period& month) {
    for (const Statement::By by : {Statement::By::kNamespace, Statement::By::kQuota}) {
      for (const StatementLine& line : StatementOf(archive, month.Days(), by).lines)
        billed[line.key.id] += line.record.totals;
    }
  };
  std::map<Period, Totals> issued;
  Period month = Period::MonthOf(first_day);
  for (; issued.size() < 14; month = Period::MonthOf(month.Days().end)) {
    Disturb(month.first() + dice.Between(10, 20) * kWholeDay);
    Disturb(month.Days().end);
    RunUntil(month.Days().end + 4 * kWholeDay);
    const Archive archive = Read();
    const Statement statement = StatementOf(archive, month.Days());
    ASSERT_TRUE(statement.is_final) << month.ToString();
    EXPECT_EQ(statement.total.record.totals.cpu, InSeconds(month.Days().end - month.first()) * AllCpus())
        << month.ToString();
    EXPECT_GT(statement.total.measured, 0.999) << month.ToString();
    issued[month] = statement.total.record.totals;
    bill(archive, month);
  }
  const Archive archive = Read();
  bill(archive, month);
  for (const auto& [id, account] : stored->accounts) EXPECT_EQ(billed[id], account.totals) << id;
  EXPECT_EQ(billed[NoQuotaRow("team-0")], stored->accounts.at("Namespace/team-0").totals);
  issued.erase(issued.begin());
  for (const auto& [period, totals] : issued)
    EXPECT_EQ(StatementOf(archive, period.Days()).total.record.totals, totals);
  EXPECT_EQ(archive.shelf.size(), kDaysKept + kMonthsKept);
  EXPECT_LE(archive.open.days.size(), 3);
  for (const char* step : {"write usagetotals", "write page", "read usagehistories", "write usagehistories"})
    EXPECT_GT(mishaps[step], 0) << step;
}

TEST_F(HistorySimulation, ADamagedObjectIsKeptAndNamedAndItsMonthWaits) {
  Start(2);
  RunUntil(first_day + 3 * kWholeDay);
  const std::string path = std::string(kHistoriesPath) + "/day-2027-01-01-page-1";
  const std::string sound = server.Get(path);
  const std::string damaged = server.JsonPatch(path, R"([{"op":"add","path":"/spec/rows","value":"AAAA"}])");
  // This one is in the way of a day that is still to come.
  const std::string squatter =
      server.Create(kHistoriesPath, R"({"metadata":{"name":"day-2027-01-09-page-1"},"spec":{"version":2}})");
  RunUntil(first_day + 60 * kWholeDay);
  EXPECT_EQ(server.Get(path), damaged);
  EXPECT_EQ(server.Get(std::string(kHistoriesPath) + "/day-2027-01-09-page-1"), squatter);
  EXPECT_THAT(CodesOf(leader->findings), ElementsAre("damaged-history", "damaged-history"));
  const Period january = Period::MonthOf(first_day);
  EXPECT_FALSE(Read().shelf.contains(january));

  server.objects[path] = sound;
  server.Delete(std::string(kHistoriesPath) + "/day-2027-01-09-page-1");
  RunUntil(now + kWholeDay);
  EXPECT_THAT(leader->findings, IsEmpty());
  const Archive archive = Read();
  EXPECT_TRUE(archive.shelf.at(january).IsWhole());
  EXPECT_EQ(StatementOf(archive, january.Days()).total.record.totals.cpu, InSeconds(31 * kWholeDay) * AllCpus());
}

TEST_F(HistorySimulation, AClockThatLeapsAheadAndBackDeletesNothing) {
  Start(0);
  RunUntil(first_day + 40 * kWholeDay);
  const Day today = DayOf(now);
  now += 900 * kWholeDay;
  Settle();
  now -= 900 * kWholeDay;
  Settle();
  const Archive archive = Read();
  EXPECT_TRUE(archive.shelf.contains(Period::MonthOf(first_day)));
  EXPECT_EQ(archive.open.closed_before, today);
  EXPECT_EQ(archive.SelectDays({today - 9 * kWholeDay, today}).parts.size(), 9);
}

TEST_F(HistorySimulation, ANamespaceThatIsCreatedAgainGetsARowOfItsOwn) {
  Start(1);
  RunUntil(first_day + 5h);
  Feed(kNamespaces, R"({"metadata":{"name":"team-0","uid":"another"}})");
  Step(2h);
  const Statement statement = StatementOf(Read(), Period::MonthOf(first_day).Days());
  ASSERT_EQ(statement.lines.size(), 2);
  EXPECT_EQ(statement.lines[0].key.life, "another");
  EXPECT_EQ(statement.lines[0].record.totals.cpu, InSeconds(2h));
  EXPECT_EQ(statement.lines[1].record.totals.cpu, InSeconds(now - first_day - 2h));
}

}  // namespace
}  // namespace nodeledger::history
