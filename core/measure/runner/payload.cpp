#include "measure/runner/payload.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ferry {
namespace {

static_assert(std::endian::native == std::endian::little, "payloads and kernels assume little-endian words");

std::uint64_t word_at(std::uint64_t seed, std::uint64_t index) {
  auto word = scramble(seed + index * 0x9E37'79B9'7F4A'7C15);
  // With its top two exponent bits unlike, each half is a normal float, which a texture unit leaves as it is.
  constexpr std::uint64_t exponent_tops = 0x4000'0000'4000'0000;
  word = (word & ~exponent_tops) | (~word << 1U & exponent_tops);
  // Adding one to a byte's low seven bits carries into its top bit only if all are set: turn 0xFF into 0xFE.
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  return word ^ ((((word & ones * 0x7F) + ones) & word) >> 7U & ones);
}

}  // namespace

void generate_payload(std::uint64_t seed, std::uint64_t position, std::span<std::byte> bytes) {
  auto index = position / 8;
  auto const part_of_word = [&](std::size_t skip) {
    auto const word = word_at(seed, index++) >> 8 * skip;
    auto const count = std::min(8 - skip, bytes.size());
    std::memcpy(bytes.data(), &word, count);
    bytes = bytes.subspan(count);
  };
  if (position % 8 != 0 && !bytes.empty()) part_of_word(position % 8);
  auto const whole_words = bytes.size() / 8;
  for (std::size_t i = 0; i < whole_words; ++i) {
    auto const word = word_at(seed, index + i);
    std::memcpy(bytes.data() + i * 8, &word, 8);
  }
  index += whole_words;
  bytes = bytes.subspan(whole_words * 8);
  if (!bytes.empty()) part_of_word(0);
}

}  // namespace ferry
