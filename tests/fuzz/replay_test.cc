#include <gtest/gtest.h>

#include "fuzz/targets.h"
#include "support/files.h"

namespace nodeledger::fuzz {
namespace {

TEST(Fuzzing, EverySeedAndEveryEarlierFindPasses) {
  for (const auto& entry : Targets()) {
    const std::vector<std::string> files = FindFiles("tests/data/fuzz/" + entry.first, {""});
    EXPECT_FALSE(files.empty()) << entry.first;
    for (const std::string& file : files) EXPECT_NO_THROW(entry.second(ReadFile(file), Depth::kWithDump)) << file;
  }
}

}  // namespace
}  // namespace nodeledger::fuzz
