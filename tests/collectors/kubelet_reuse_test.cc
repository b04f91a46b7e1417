// What the agent remembers of the kubelet's replies and files must never hide a change.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <protozero/pbf_writer.hpp>

#include "collectors/kubelet/checkpoints.h"
#include "collectors/kubelet/pod_resources_wire.h"
#include "helpers/dice.h"
#include "support/json.h"

namespace nodeledger {
namespace {

struct AllocatableReply {
  std::vector<std::string> devices = {"a", "b", "c", "d"};
  std::vector<std::int64_t> cpus = {1, 2, 3, 200};
  std::vector<std::uint64_t> memory = {1024, 2048};

  [[nodiscard]] std::uint64_t Digest() const {
    std::string message;
    protozero::pbf_writer reply(message);
    for (const std::string& id : devices) protozero::pbf_writer(reply, 1).add_string(2, id);
    reply.add_packed_int64(2, cpus.begin(), cpus.end());
    for (const std::uint64_t bytes : memory) protozero::pbf_writer(reply, 3).add_uint64(2, bytes);
    return DigestOfAllocatableResponse(message);
  }
};

TEST(AllocatableDigest, IgnoresTheOrder) {
  Dice dice(1);
  AllocatableReply reply;
  for (int trial = 0; trial < 20; ++trial) {
    dice.Shuffle(reply.devices);
    dice.Shuffle(reply.cpus);
    dice.Shuffle(reply.memory);
    EXPECT_EQ(reply.Digest(), AllocatableReply().Digest());
  }
}

TEST(AllocatableDigest, ShowsEveryOtherChange) {
  const std::vector<AllocatableReply> replies = {{},
                                                 {.devices = {"a", "b", "c"}},
                                                 {.devices = {"a", "b", "c", "e"}},
                                                 {.devices = {"a", "b", "c", "d", "e", "e"}},
                                                 {.cpus = {1, 2, 4, 199}},
                                                 {.memory = {1024, 1024}}};
  std::set<std::uint64_t> digests;
  for (const AllocatableReply& reply : replies) digests.insert(reply.Digest());
  EXPECT_EQ(digests.size(), replies.size());
}

TEST(JsonDigest, TellsApartValuesWithTheSameCharacters) {
  const std::array texts = {R"({"a":"12"})",    R"({"a1":"2"})",    R"({"a":12})",  R"({"a":[1,2]})",
                            R"({"a":[[1],2]})", R"({"a":[[1,2]]})", R"(["a","12"])"};
  std::set<std::uint64_t> digests;
  for (const char* text : texts) {
    const JsonDocument document = JsonDocument::Parse(text);
    digests.insert(document.root().Digest());
  }
  EXPECT_EQ(digests.size(), texts.size());
}

TEST(KnownEntries, ChangeNoResult) {
  Dice dice(2);
  KnownEntries known;
  for (int write = 0; write < 500; ++write) {
    std::vector<std::string> entries;
    for (const char* uid : {"a", "b", "c"}) {
      if (!dice.OneIn(4))
        entries.push_back(fmt::format(R"("{}":{{"c{}":"{}"}})", uid, dice.Between(0, 1), dice.Between(1, 2)));
    }
    const std::string text =
        fmt::format(R"({{"policyName":"static","defaultCpuSet":"0","entries":{{{}}}}})", fmt::join(entries, ","));
    KnownEntries none;
    EXPECT_EQ(ParseCpuCheckpoint(text, known).pods, ParseCpuCheckpoint(text, none).pods) << text;
    EXPECT_EQ(known.size(), entries.size());
  }
}

}  // namespace
}  // namespace nodeledger
