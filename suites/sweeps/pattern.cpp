#include "pattern.hpp"

#include <bit>

#include <fmt/format.h>

namespace ferry::suites {
namespace {

constexpr std::uint64_t spreader = 0x9E37'79B9'7F4A'7C15;
constexpr std::uint64_t gatherer = 0xF1DE'83E1'9937'733D;
static_assert(spreader * gatherer == 1);

}  // namespace

std::uint64_t Pattern::at(std::uint64_t place) const {
  if (kind == Kind::by_address) {
    auto const spread = (place + seed) * spreader;
    return spread ^ spread >> 32U ^ flip;
  }
  if (kind == Kind::walking) return std::uint64_t{1} << (place + seed) % 64 ^ flip;
  if (kind == Kind::every_twentieth) return static_cast<std::uint32_t>(place / 2 + seed) % 20 == 0 ? ~flip : flip;
  return flip;
}

std::optional<std::uint64_t> Pattern::place_of(std::uint64_t value, std::uint64_t places) const {
  if (kind != Kind::by_address) return std::nullopt;
  for (auto const folded : {value ^ flip, ~value ^ flip}) {
    auto const place = (folded ^ folded >> 32U) * gatherer - seed;
    if (place < places) return place;
  }
  return std::nullopt;
}

std::uint64_t WrongWord::address() const {
  return 8 * place + static_cast<std::uint64_t>(std::countr_zero(wrong_bits)) / 8;
}

std::string WrongWord::describe(std::uint64_t bytes) const {
  auto const expected = pattern.at(place);
  auto const found = expected ^ wrong_bits;
  if (std::has_single_bit(wrong_bits)) {
    bool const is_set = (found & wrong_bits) != 0;
    return fmt::format("at address {:#x}: bit {} is {:d}, where {:d} was written", address(),
                       std::countr_zero(wrong_bits) % 8, is_set, !is_set);
  }
  if (auto const other = pattern.place_of(found, bytes / 8); other && other != place) {
    return fmt::format("at address {:#x}: it holds what was written to address {:#x}", 8 * place, 8 * *other);
  }
  return fmt::format("at address {:#x}: its 64 bits are {:#018x}, where {:#018x} was written", 8 * place, found,
                     expected);
}

}  // namespace ferry::suites
