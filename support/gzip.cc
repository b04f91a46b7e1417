#include "support/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <stdexcept>

#include "support/handle.h"

namespace nodeledger {

std::string Gzip(std::string_view text) {
  constexpr int kGzipHeader = 16;
  constexpr int kMemoryLevel = 8;
  // NOLINTBEGIN(*-reinterpret-cast): zlib takes text as bytes
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(text.data()), .avail_in = static_cast<uInt>(text.size())};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kGzipHeader, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::runtime_error("zlib failed to start");
  const Handle<z_stream, deflateEnd> ending(&stream);
  std::string packed;
  std::array<char, 16384> piece{};
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = deflate(&stream, Z_FINISH);
    if (status != Z_OK && status != Z_STREAM_END) throw std::runtime_error(zError(status));
    packed.append(piece.data(), piece.size() - stream.avail_out);
  }
  // NOLINTEND(*-reinterpret-cast)
  return packed;
}

}  // namespace nodeledger
