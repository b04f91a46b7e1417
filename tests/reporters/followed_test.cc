#include "reporters/writing/followed.h"

#include "helpers/values.h"
#include "reporters/enforcement/budget_wire.h"

namespace nodeledger {
namespace {

std::shared_ptr<const NodeBudget> AtGeneration(int generation) {
  return std::make_shared<NodeBudget>(NodeBudget{.revision = {"uid", generation}});
}

TEST(Followed, AWatchThatLagsIsIgnoredButOneThatGoesBackIsBelieved) {
  Followed<NodeBudget> object;
  object.NoteWritten(AtGeneration(4));
  EXPECT_FALSE(object.NoteWatched(AtGeneration(3)));
  EXPECT_EQ(object.stored()->revision.generation, 4);
  EXPECT_TRUE(object.NoteWatched(AtGeneration(2)));
  EXPECT_EQ(object.stored()->revision.generation, 2);
}

TEST(Followed, AWriteThatIsDoubtedGivesWayToTheWatch) {
  Followed<NodeBudget> object;
  const auto watched = AtGeneration(3);
  object.NoteWatched(watched);
  object.NoteWritten(AtGeneration(4));
  object.DoubtLastWrite();
  EXPECT_TRUE(object.NoteWatched(watched));
  EXPECT_EQ(object.stored(), watched);
}

}  // namespace
}  // namespace nodeledger
