#include "suites/burn_in/pattern.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include <fmt/format.h>

#include "suites/patterns.hpp"
#include "suites/shapes.hpp"

namespace ferry::suites {
namespace {

constexpr std::uint64_t word_bytes = 16;

/// The twin of `burn_word`, for four bytes.
std::uint32_t value_in_round(std::uint64_t index, std::uint64_t round) {
  return stir(index, 0) ^ static_cast<std::uint32_t>(round % 256 * 0x0101'0101U);
}

}  // namespace

RoundPattern::RoundPattern(Device& device, Queue& queue)
    : queue_(queue),
      writer_(device.kernel("memory_burn_write")),
      checker_(device.kernel("memory_burn_check")),
      checking_grid_(grid_per_unit(device, checker_, 1024)),
      counts_(device.allocate(MemoryKind::device, 4 * checking_grid_.groups * checking_grid_.block)),
      host_counts_(device.allocate(MemoryKind::pinned, counts_.view().size)) {
  std::fill_n(host_counts_.view().data(), host_counts_.view().size, std::byte{});
  queue_.fill(counts_.view(), {});
  queue_.finish();
}

void RoundPattern::write(View target, std::uint64_t round) {
  auto const words = target.size / word_bytes;
  queue_.launch(writer_, writer_.grid_for(words), {target, words, round});
}

void RoundPattern::expect(View view, std::uint64_t round) {
  auto const words = view.size / word_bytes;
  queue_.launch(checker_, checking_grid_, {view, counts_.view(), words, round});
  expected_total_ += static_cast<std::uint32_t>(words);
}

bool RoundPattern::all_were_right() {
  auto const host = host_counts_.view();
  std::fill_n(host.data(), host.size, std::byte{0xFF});
  queue_.copy(counts_.view(), host);
  queue_.finish();
  std::span const counts(reinterpret_cast<std::uint32_t const*>(host.data()), host.size / 4);
  return std::accumulate(counts.begin(), counts.end(), std::uint32_t{0}) == expected_total_;
}

std::optional<std::string> RoundPattern::first_wrong_byte(std::span<std::byte const> bytes, std::uint64_t round) {
  for (std::size_t start = 0; start < bytes.size(); start += 4) {
    auto const value = value_in_round(start / 4, round);
    auto const expected = std::as_bytes(std::span(&value, 1));
    if (std::memcmp(&bytes[start], expected.data(), 4) == 0) continue;
    auto const [right, found] = std::ranges::mismatch(expected, bytes.subspan(start));
    return fmt::format("byte {} of {}: expected 0x{:02x}, found 0x{:02x}", found - bytes.begin(), bytes.size(),
                       std::to_integer<unsigned>(*right), std::to_integer<unsigned>(*found));
  }
  return std::nullopt;
}

std::optional<std::string> RoundPattern::first_wrong_byte(View view, std::uint64_t round) {
  // The device tells in a moment what would take the host a second.
  queue_.fill(counts_.view(), {});
  expected_total_ = 0;
  expect(view, round);
  if (all_were_right()) return std::nullopt;
  return first_wrong_byte(download<std::byte>(queue_, view), round);
}

}  // namespace ferry::suites
