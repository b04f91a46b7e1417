#include "reporters/writing/followed.h"

#include "helpers/values.h"
#include "reporters/enforcement/budget_wire.h"

namespace nodeledger {
namespace {

std::shared_ptr<const NodeBudget> AtGeneration(int generation) {
  return std::make_shared<NodeBudget>(NodeBudget{.revision = {"uid", generation}});
}

TEST(Followed, AWatchThatLagsIsIgnoredButANewListIsBelieved) {
  Followed<NodeBudget> object;
  const auto watched = AtGeneration(3);
  object.NoteWritten(AtGeneration(4));
  EXPECT_FALSE(object.NoteWatched(watched, false));
  EXPECT_EQ(object.stored()->revision.generation, 4);
  EXPECT_TRUE(object.NoteWatched(watched, true));
  EXPECT_EQ(object.stored(), watched);
}

TEST(Followed, ANewListThatShowsOurWriteIsNoNews) {
  Followed<NodeBudget> object;
  object.NoteWritten(AtGeneration(4));
  EXPECT_FALSE(object.NoteWatched(AtGeneration(4), true));
}

}  // namespace
}  // namespace nodeledger
