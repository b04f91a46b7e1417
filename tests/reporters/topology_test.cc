#include <deque>

#include "helpers/values.h"
#include "reporters/publishing/contention.h"
#include "reporters/topology/fingerprint.h"
#include "reporters/topology/placement.h"

namespace nodeledger {
namespace {

TEST(Fingerprint, MatchesTheSchedulersLibrary) {
  const PodName a{"default", "a"};
  const PodName b{"default", "b"};
  std::vector<PodName> many(110);
  for (int i = 0; i < 110; ++i) many[i] = {"ns-" + std::to_string(i % 7), "pod-" + std::to_string(i)};
  const std::vector<std::pair<std::vector<PodName>, std::string>> vectors = {
      {{}, "ef46db3751d8e999"},
      {{a}, "73ac1f6debaedf3d"},
      {{a, b}, "dced628646ab6893"},
      {{b, a}, "dced628646ab6893"},
      {{a, a}, "654dcd2705309f5b"},
      {{PodName{"ab", "c"}}, "f981c6658579a9de"},
      {{PodName{"a", "bc"}}, "226f74aca223c6a2"},
      {{{"kube-system", "coredns-5d78c9869d-abcde"}, {"default", "nginx"}, {"telco", "dpdk-0"}}, "603a21c57817988d"},
      {{PodName{"openshift-cluster-node-tuning-operator", "cluster-node-tuning-operator-6b7f9c8d54-x2x9z"}},
       "5d8f2a2f047da332"},
      {many, "37f9aebd6344c436"}};
  for (const auto& [pods, digest] : vectors) {
    std::vector<const PodName*> names(pods.size());
    std::ranges::transform(pods, names.begin(), [](const PodName& pod) { return &pod; });
    EXPECT_EQ(PodFingerprint(names), "pfp0v001" + digest);
  }
}

// Each pod is in the namespace default, and has one container, main.
std::string PlacementOf(const std::map<std::string, int>& zones_of_pods, std::size_t zones) {
  const std::string main = "main";
  std::deque<PodName> pods;
  std::vector<PlacedContainer> containers;
  containers.reserve(zones_of_pods.size());
  for (const auto& [name, zone] : zones_of_pods)
    containers.push_back({&pods.emplace_back(PodName{"default", name}), &main, zone});
  const EncodedPlacement encoded = EncodePlacement(containers, zones);
  std::string text = encoded.metadata;
  for (const auto& [zone, vector] : encoded.vectors) text += ' ' + std::to_string(zone) + '=' + vector;
  return text;
}

TEST(Placement, MatchesTheSchedulersLibrary) {
  const std::string head = "npv0v001::ve=leb89::";
  EXPECT_EQ(PlacementOf({}, 2), head + "cc=0::nn=2::bn=0");
  EXPECT_EQ(PlacementOf({{"a", 1}}, 2), head + "cc=1::nn=2::bn=1");
  EXPECT_EQ(PlacementOf({{"a", 0}, {"b", 1}}, 2), head + "cc=2::nn=2::bn=0 1=#");
  EXPECT_EQ(PlacementOf({{"a", 0}, {"b", 1}, {"c", 1}}, 2), head + "cc=3::nn=2::bn=1 0=!");
  EXPECT_EQ(PlacementOf({{"a", 0}, {"b", 0}, {"c", 0}, {"d", 1}, {"e", 1}}, 2), head + "cc=5::nn=2::bn=0 1=#$");
  EXPECT_EQ(PlacementOf({{"d", 0}, {"b", 1}, {"c", 1}, {"a", 3}, {"e", 3}}, 4), head + "cc=5::nn=4::bn=1 0=# 3=!%");
  std::map<std::string, int> hundred;
  for (int i = 0; i < 100; ++i) hundred['p' + std::to_string(i)] = i == 4 || i == 46 ? 1 : 0;
  EXPECT_EQ(PlacementOf(hundred, 2), head + "cc=100::nn=2::bn=0 1=f)B");
}

constexpr Instant kFirstWrite = Instant() + 24h;

TEST(Contention, YieldsToAProgramAtItsFourthWrite) {
  Contention contention;
  for (int minute = 0; minute < 3; ++minute) contention.NoteOverwrite("koordlet", kFirstWrite + minute * 1min);
  EXPECT_LT(contention.yield_until(), kFirstWrite);
  contention.NoteOverwrite("koordlet", kFirstWrite + 3min);
  EXPECT_EQ(contention.yield_until(), kFirstWrite + 6min);
  EXPECT_EQ(contention.rival(), "koordlet");
}

TEST(Contention, APersonsEditsAreAlwaysRepaired) {
  Contention contention;
  for (int minute = 0; minute < 10; ++minute) contention.NoteOverwrite("kubectl-edit", kFirstWrite + minute * 1min);
  EXPECT_LT(contention.yield_until(), kFirstWrite);
}

}  // namespace
}  // namespace nodeledger
