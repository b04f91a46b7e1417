// libFuzzer's entry point. FUZZ_TARGET names the target.

#include <cstdint>

#include "fuzz/targets.h"
#include "support/environment.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto kTarget = nodeledger::fuzz::Targets().at(nodeledger::Variable("FUZZ_TARGET"));
  using nodeledger::fuzz::Depth;
  kTarget({data, size}, size % 8 == 0 ? Depth::kWithDump : Depth::kWithoutDump);
  return 0;
}
