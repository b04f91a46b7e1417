#include "support/packed_text.h"

#include "helpers/dice.h"
#include "helpers/values.h"
#include "support/gzip.h"

namespace nodeledger {
namespace {

std::string JoinPieces(const PackedText& text) {
  std::string joined;
  for (std::size_t i = 0; i < text.piece_count(); ++i) joined += text.Piece(i);
  return joined;
}

TEST(PackedText, GivesBackWhatWasAppendedWhateverItsSize) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    std::string whole;
    PackedText all;
    for (int parts = dice.Between(0, 3); parts > 0; --parts) {
      PackedText part;
      for (int pieces = dice.Between(0, 9); pieces > 0; --pieces) {
        std::string piece(dice.OneIn(5) ? 0 : dice.Between(1, 40'000), 'a');
        for (std::size_t at = 0; at < piece.size(); at += dice.Between(1, 50))
          piece[at] = static_cast<char>(dice.Between(0, 255));
        whole += piece;
        part.Append(piece);
      }
      all.Append(std::move(part));
    }
    EXPECT_EQ(all.size(), whole.size()) << seed;
    EXPECT_TRUE(JoinPieces(all) == whole) << seed;
    EXPECT_TRUE(Gunzip(JoinPieces(all.Gzipped()), whole.size()) == whole) << seed;
  }
}

}  // namespace
}  // namespace nodeledger
