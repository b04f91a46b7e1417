#include "helpers/values.h"
#include "reporters/publishing/contention.h"
#include "reporters/topology/fingerprint.h"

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
  for (const auto& [pods, digest] : vectors) EXPECT_EQ(PodFingerprint(pods), "pfp0v001" + digest);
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
