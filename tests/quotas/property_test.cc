// Seeded random trees, judged by a slow and literal reading of the rule in docs/quotas.md.

#include <numeric>

#include "accounting/quota/fair_share.h"
#include "accounting/quota/quota_ledger.h"
#include "helpers/dice.h"
#include "helpers/quotas.h"
#include "helpers/values.h"
#include "quotas/elastic/systems.h"

namespace nodeledger {
namespace {

constexpr unsigned kSeeds = 400;

struct Member {
  int parent = -1;  // always an earlier member
  std::optional<int> max;
  int guarantee = 0;
  int used = 0;
};
using Tree = std::vector<Member>;

Tree RandomTree(Dice& dice) {
  Tree tree(dice.Between(1, 12));
  for (int i = 0; i < std::ssize(tree); ++i) {
    tree[i] = {.parent = dice.Between(-1, i - 1), .used = dice.Between(0, 6)};
    if (dice.OneIn(4)) continue;
    tree[i].max = dice.Between(0, 60);
    if (dice.OneIn(3)) tree[i].guarantee = dice.Between(0, *tree[i].max);
  }
  return tree;
}

std::string NameOf(int member) { return "q" + std::to_string(member); }

// With `dice`, the objects come in a random order.
QuotaInputs InputsOf(const Tree& tree, Dice* dice = nullptr) {
  QuotaInputs inputs = NoQuotas();
  inputs.cluster_allocatable = ResourceList{{kCpu, Q("100")}};
  std::vector<int> order(tree.size());
  std::iota(order.begin(), order.end(), 0);
  if (dice != nullptr) dice->Shuffle(order);
  for (const int i : order) {
    KoordinatorQuota quota{{.ns = "n", .name = NameOf(i)}, tree[i].parent < 0 ? "" : NameOf(tree[i].parent)};
    quota.lends = false;
    if (tree[i].max) quota.max[kCpu] = Quantity::Units(*tree[i].max);
    if (tree[i].guarantee > 0) quota.min[kCpu] = Quantity::Units(tree[i].guarantee);
    AddQuota(inputs, quota);
    const PodCharge::Rare labelled{.labels = {{std::string(koordinator::kPodLabel), NameOf(i)}}};
    inputs.pods->push_back(
        std::make_shared<PodCharge>(PodCharge{.ns = "n",
                                              .name = NameOf(i),
                                              .requests = ResourceList{{kCpu, Quantity::Units(tree[i].used)}},
                                              .rare_if_any = std::make_shared<PodCharge::Rare>(labelled),
                                              .is_scheduled = true}));
  }
  return inputs;
}

// How far the tightest quota from `member` up is from breaking; negative if it is broken. Empty if none has a limit.
std::optional<int> Slack(const Tree& tree, int member) {
  std::vector<int> held(tree.size());
  std::set<int> path;
  for (int at = member; at >= 0; at = tree[at].parent) path.insert(at);
  for (int i = static_cast<int>(tree.size()) - 1; i >= 0; --i) {
    int guarantee = path.contains(i) ? 0 : tree[i].guarantee;
    for (int at = tree[i].parent; at >= 0; at = tree[at].parent)
      guarantee = std::min(guarantee, tree[at].max.value_or(guarantee));
    held[i] = std::max(guarantee, held[i] + tree[i].used);
    if (tree[i].parent >= 0) held[tree[i].parent] += held[i];
  }
  std::optional<int> slack;
  for (const int at : path) {
    if (tree[at].max) slack = std::min(slack.value_or(INT_MAX), *tree[at].max - held[at]);
  }
  return slack;
}

const QuotaEntry& EntryOf(const QuotaLedger& ledger, int member) {
  return ledger.entries[ledger.IndexOf("ElasticQuota/n/" + NameOf(member)).value()];
}

QuotaResource CpuOf(const QuotaLedger& ledger, int member) {
  const auto& resources = EntryOf(ledger, member).resources;
  return resources.contains(kCpu) ? resources.at(kCpu) : QuotaResource();
}

template <typename Check>
void ForEveryMember(const Check& check) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Tree tree = RandomTree(dice);
    const QuotaInputs inputs = InputsOf(tree);
    const QuotaLedger ledger = ComputeQuotas(inputs, {});
    for (int member = 0; member < std::ssize(tree); ++member) check(tree, member, CpuOf(ledger, member));
  }
}

TEST(QuotaProperty, NoChildCanTakeMoreThanAnyAncestorAllows) {
  ForEveryMember([](const Tree& tree, int member, const QuotaResource& cpu) {
    for (int at = member; at >= 0; at = tree[at].parent) {
      if (!tree[at].max) continue;
      EXPECT_LE(cpu.allocatable.value(), Quantity::Units(*tree[at].max));
      EXPECT_LE(cpu.available.value(), cpu.allocatable.value());
    }
  });
}

TEST(QuotaProperty, ChargingAvailableBreaksNothingAndOneMoreDoes) {
  int with_room = 0;
  ForEveryMember([&](Tree tree, int member, const QuotaResource& cpu) {
    ASSERT_EQ(cpu.available.has_value(), Slack(tree, member).has_value());
    if (!cpu.available) return;
    tree[member].used += static_cast<int>(cpu.available->StepsOf(Q("1")));
    if (!cpu.available->IsZero()) {
      ++with_room;
      EXPECT_GE(Slack(tree, member), 0);
    }
    ++tree[member].used;
    EXPECT_LT(Slack(tree, member), 0);
  });
  EXPECT_GT(with_room, kSeeds);
}

TEST(QuotaProperty, AllocatableIsAvailableWithoutPods) {
  ForEveryMember([](Tree tree, int member, const QuotaResource& cpu) {
    for (Member& each : tree) each.used = 0;
    const std::optional<int> slack = Slack(tree, member);
    EXPECT_EQ(cpu.allocatable, slack ? std::optional(Quantity::Units(std::max(*slack, 0))) : std::nullopt);
  });
}

TEST(QuotaProperty, TheOrderOfObjectsChangesNothing) {
  const auto figures = [](const QuotaLedger& ledger, int member) {
    const QuotaResource cpu = CpuOf(ledger, member);
    const auto& shares = EntryOf(ledger, member).fair_shares;
    return std::tuple(cpu.allocatable, cpu.used, cpu.available, cpu.bound_by == nullptr ? "" : cpu.bound_by->id,
                      shares.contains(kCpu) ? shares.at(kCpu).computed : std::nullopt);
  };
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Dice dice(seed);
    const Tree tree = RandomTree(dice);
    const QuotaInputs inputs = InputsOf(tree);
    const QuotaInputs shuffled = InputsOf(tree, &dice);

    const QuotaLedger first = ComputeQuotas(inputs, {});
    const QuotaLedger second = ComputeQuotas(shuffled, {});

    ASSERT_EQ(first.findings, second.findings) << "seed " << seed;
    for (int i = 0; i < std::ssize(tree); ++i) ASSERT_EQ(figures(first, i), figures(second, i)) << "seed " << seed;
  }
}

TEST(QuotaProperty, FairSharesSumToThePoolOrToAllThatIsWanted) {
  for (unsigned seed = 0; seed < 10 * kSeeds; ++seed) {
    Dice dice(seed);
    const Int128 total = dice.Between(0, 300);
    std::vector<Claim> claims(dice.Between(1, 8));
    for (Claim& claim : claims) claim = {dice.Between(0, 40), dice.Between(0, 90), dice.Between(1, 9), dice.OneIn(2)};
    ScaleMins(total, claims);
    Int128 wanted = 0;
    for (const Claim& claim : claims) wanted += claim.lends ? claim.demand : std::max(claim.demand, claim.min);

    const std::vector<Int128> shares = ShareOut(total, claims);

    ASSERT_EQ(std::accumulate(shares.begin(), shares.end(), Int128()), std::min(total, wanted)) << "seed " << seed;
  }
}

Tree Chain(int depth) {
  Tree chain;
  for (int i = 0; i < depth; ++i) chain.push_back({.parent = i - 1, .max = 2 * depth, .used = 1});
  return chain;
}

TEST(QuotaProperty, AChainTenThousandDeepIsComputed) {
  const QuotaInputs inputs = InputsOf(Chain(10'000));
  const QuotaLedger ledger = ComputeQuotas(inputs, {});
  const QuotaResource deepest = CpuOf(ledger, 9'999);
  EXPECT_EQ(deepest.available, Q("10000"));
  EXPECT_EQ(deepest.bound_by->id, "ElasticQuota/n/q0");
}

TEST(QuotaProperty, ACycleTenThousandLongIsReportedOnEachMember) {
  Tree cycle = Chain(10'000);
  cycle[0].parent = 9'999;
  const QuotaInputs inputs = InputsOf(cycle);
  const QuotaLedger ledger = ComputeQuotas(inputs, {});
  EXPECT_EQ(std::ranges::count(ledger.findings, "parent-cycle", &Finding::code), 10'000);
  EXPECT_EQ(CpuOf(ledger, 5).used, Q("1"));
}

}  // namespace
}  // namespace nodeledger
