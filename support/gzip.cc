#include "support/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <stdexcept>

#include "support/handle.h"

// NOLINTBEGIN(*-reinterpret-cast): zlib takes text as bytes
namespace nodeledger {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

// Runs all of `input` through deflate or inflate.
std::optional<std::string> Pump(z_stream& stream, int (*step)(z_stream*, int), int flush, std::string_view input,
                                std::size_t longest) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = input.size();
  std::string output;
  std::array<char, 16384> piece{};
  int status = Z_OK;
  while (status == Z_OK && output.size() <= longest) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = step(&stream, flush);
    output.append(piece.data(), piece.size() - stream.avail_out);
  }
  const bool is_whole = status == Z_STREAM_END && stream.avail_in == 0 && output.size() <= longest;
  return is_whole ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace

std::string Gzip(std::string_view text) {
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  const int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_FILTERED);
  const Handle<z_stream, deflateEnd> ending(&stream);
  const std::optional<std::string> bytes =
      status == Z_OK ? Pump(stream, deflate, Z_FINISH, text, SIZE_MAX) : std::nullopt;
  if (!bytes) throw std::runtime_error("zlib cannot compress");
  return *bytes;
}

std::optional<std::string> Gunzip(std::string_view bytes, std::size_t longest) {
  z_stream stream{};
  if (const int status = inflateInit2(&stream, kGzipWindow); status != Z_OK) throw std::runtime_error(zError(status));
  const Handle<z_stream, inflateEnd> ending(&stream);
  return Pump(stream, inflate, Z_NO_FLUSH, bytes, longest);
}

}  // namespace nodeledger
// NOLINTEND(*-reinterpret-cast)
