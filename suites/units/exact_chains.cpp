// The twins of backends/kernels/test_numbers.cl.

#include "exact_chains.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "suites/matrix/operands.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

constexpr std::uint64_t steps = 1024;
constexpr std::uint64_t stirrer = 0x9E37'79B9'7F4A'7C15;

/// A double holds each result exactly.
std::uint32_t multiply_add_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  auto const of_low_half = [](std::uint32_t bits) {
    return operand_format(MatrixType::fp16).read(reinterpret_cast<std::byte const*>(&bits));
  };
  auto const result = [&](unsigned shift) {
    auto const exact = of_low_half(a >> shift) * of_low_half(b >> shift) + of_low_half(c >> shift);
    return std::uint32_t{rounded_to_half(exact)} << shift;
  };
  return result(0) | result(16);
}

template <typename Float, typename Bits>
Bits multiply_add(Bits a, Bits b, Bits c) {
  return std::bit_cast<Bits>(std::fma(std::bit_cast<Float>(a), std::bit_cast<Float>(b), std::bit_cast<Float>(c)));
}

std::uint32_t multiply_add_integers(std::uint32_t a, std::uint32_t b, std::uint32_t c) { return a * b + c; }

template <typename Bits>
Bits follow_chain(std::uint64_t seed, Bits random_bits, Bits least, Bits (*result)(Bits, Bits, Bits)) {
  auto state = static_cast<Bits>(seed);
  Bits a = (state & random_bits) + least;
  Bits b = a;
  for (std::uint64_t step = 0; step < steps; ++step) {
    Bits const c = (state & random_bits) + least;
    state = std::rotl(state, 7) * static_cast<Bits>(stirrer) + result(a, b, c);
    a = b;
    b = c;
  }
  return state;
}

std::uint64_t end_of_chain(NumberType type, std::uint64_t seed) {
  switch (type) {
    case NumberType::fp16:
      return follow_chain<std::uint32_t>(seed, 0x8FFF'8FFF, 0x3400'3400, multiply_add_halves);
    case NumberType::fp32:
      return follow_chain<std::uint32_t>(seed, 0x83FF'FFFF, 0x3E00'0000, multiply_add<float>);
    case NumberType::fp64:
      return follow_chain<std::uint64_t>(seed, 0x807F'FFFF'FFFF'FFFF, 0x3FC0'0000'0000'0000, multiply_add<double>);
    default:
      return follow_chain<std::uint32_t>(seed, 0xFFFF'FFFF, 0, multiply_add_integers);
  }
}

std::uint64_t digest_of_chain(std::uint64_t end, std::uint64_t rounds) {
  std::uint64_t digest = 0;
  for (std::uint64_t round = 0; round < rounds; ++round) digest = (digest ^ digest >> 32U) * stirrer + end;
  return digest;
}

}  // namespace

ExactChains::ExactChains(Device& device, NumberType type)
    : type_(type), kernel_(scalar_kernel(device, "test", type)), grid_(grid_per_unit(device, kernel_, 1024)) {}

void ExactChains::renew(std::uint64_t seed) {
  std::ranges::generate(seeds_, std::mt19937_64(seed));
  std::ranges::transform(seeds_, ends_.begin(), std::bind_front(end_of_chain, type_));
}

std::uint64_t ExactChains::operations(std::uint64_t rounds) const {
  std::uint64_t const lanes = type_ == NumberType::fp16 ? 2 : 1;
  return 2 * lanes * steps * grid_.groups * grid_.block * rounds;
}

void ExactChains::launch(Queue& queue, View operands, View output, std::uint64_t rounds) const {
  queue.launch(kernel_, grid_, {operands, marks_in(output), answers_in(output), rounds, std::uint64_t{0}});
}

void ExactChains::check(Output output, std::uint64_t rounds) const {
  Chains right{};
  std::ranges::transform(ends_, right.begin(), [&](std::uint64_t end) { return digest_of_chain(end, rounds); });
  auto const digests = answers_in<std::uint64_t>(output);
  std::uint64_t wrong = 0;
  std::uint64_t last_wrong = 0;
  for (std::uint64_t thread = 0; thread < digests.size(); ++thread) {
    if (digests[thread] == right[thread % right.size()]) continue;
    ++wrong;
    last_wrong = thread;
  }
  if (wrong == 0) return;

  if (std::ranges::equal(digests.subspan(right.size()), digests.first(digests.size() - right.size()))) {
    throw SameWrongAnswer(fmt::format("wrong data: in {}, all units differ alike from the host", name_of(type_)));
  }
  throw WrongData(fmt::format("wrong data: in {}, {} of {} threads differ from the host, one of them {}",
                              name_of(type_), wrong, digests.size(), place_of(output, last_wrong / grid_.block)));
}

}  // namespace ferry::suites
