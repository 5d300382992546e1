#include "multiply_adds.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "suites/matrix/operands.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

// As backends/kernels/compute.cl has them.
constexpr std::uint64_t chains = 8;
constexpr std::uint64_t steps_in_round = 128;
constexpr int largest_start = 127;

std::uint64_t lanes_of(Device const& device, NumberType type) {
  if (is_cpu(device)) return type == NumberType::fp64 ? 8 : 16;
  return type == NumberType::fp16 ? 2 : 1;
}

std::optional<std::string> lacks_type(Device& device, NumberType type) {
  if (type == NumberType::fp16) return device.lacks(Feature::fp16);
  return type == NumberType::fp64 ? device.lacks(Feature::fp64) : std::nullopt;
}

}  // namespace

bool has_type(Device& device, NumberType type) { return !lacks_type(device, type); }

Kernel const& scalar_kernel(Device& device, std::string_view family, NumberType type) {
  if (auto const reason = lacks_type(device, type)) throw Unsupported(*reason);
  return device.kernel(fmt::format("{}_{}", family, name_of(type)));
}

MultiplyAdds::MultiplyAdds(Device& device, NumberType type)
    : type_(type),
      lanes_(lanes_of(device, type)),
      kernel_(scalar_kernel(device, "compute", type)),
      grid_(grid_per_unit(device, kernel_, is_cpu(device) ? 512 : 4096)) {}

void MultiplyAdds::renew(std::uint64_t seed) {
  starts_ = {random_starts(seed), random_starts(~seed)};
  numbers_.clear();
  for (auto const factor : factors) append(numbers_, factor);
  for (auto const& set : starts_) {
    for (auto const start : set) append(numbers_, start);
  }
}

MultiplyAdds::Starts MultiplyAdds::random_starts(std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  // All above 0, so that no sum is a zero, which has two signs.
  std::uniform_int_distribution values(1, largest_start);
  Starts starts{};
  for (auto& start : starts) start = values(engine);
  return starts;
}

void MultiplyAdds::append(std::vector<std::byte>& bytes, double value) const {
  auto const append_each = [&](auto lane) {
    auto const one = std::as_bytes(std::span(&lane, 1));
    for (std::uint64_t i = 0; i < lanes_; ++i) bytes.insert(bytes.end(), one.begin(), one.end());
  };
  if (type_ == NumberType::fp16) append_each(rounded_to_half(static_cast<double>(value)));
  if (type_ == NumberType::fp32) append_each(static_cast<float>(value));
  if (type_ == NumberType::fp64) append_each(value);
  if (type_ == NumberType::int32) append_each(static_cast<std::int32_t>(value));
}

std::int32_t MultiplyAdds::expected_sum(Starts const& starts, std::uint64_t rounds) const {
  auto x = std::bit_cast<std::array<std::uint32_t, chains>>(starts);
  if (type_ == NumberType::int32) {
    for (std::uint64_t i = 0; i < rounds * steps_in_round * chains; ++i) {
      x[i % chains] += x[(i + 1) % chains] * x[(i + 1) % chains];
    }
  } else {
    for (auto& chain : x) chain += static_cast<std::uint32_t>(rounds);
  }
  return static_cast<std::int32_t>(std::accumulate(x.begin(), x.end(), std::uint32_t{0}));
}

std::uint64_t MultiplyAdds::answer_bytes() const {
  auto const element_bytes = numbers_.size() / (factors.size() + starts_.size() * chains);
  return grid_.groups * grid_.block * element_bytes;
}

std::uint64_t MultiplyAdds::operations(std::uint64_t rounds) const {
  return 2 * steps_in_round * chains * lanes_ * grid_.groups * grid_.block * rounds;
}

void MultiplyAdds::launch(Queue& queue, View operands, View output, std::uint64_t rounds) const {
  queue.launch(kernel_, grid_, {operands, answers_in(output), rounds, marks_in(output)});
}

void MultiplyAdds::check(Output output, std::uint64_t rounds) const {
  auto const sums = answers_in<std::byte>(output);
  std::vector<std::byte> of_two_threads;
  for (auto const& set : starts_) append(of_two_threads, expected_sum(set, rounds));
  auto const step = of_two_threads.size();
  // If the first two threads are right, and the rest equal those before them, all are.
  auto const repeats = [&] { return std::memcmp(sums.data(), sums.data() + step, sums.size() - step) == 0; };
  for (std::size_t at = 0; at < sums.size(); at += step) {
    if (std::memcmp(&sums[at], of_two_threads.data(), step) != 0) {
      if (repeats())
        throw SameWrongAnswer(fmt::format("wrong data: in {}, all units give one wrong sum", name_of(type_)));
      auto const team = 2 * at / step / grid_.block;
      throw WrongData(fmt::format("wrong data: in {}, a sum is wrong {}", name_of(type_), place_of(output, team)));
    }
    if (at == 0 && repeats()) return;
  }
}

}  // namespace ferry::suites
