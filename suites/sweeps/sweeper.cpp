#include "sweeper.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include <ferry/trial.hpp>

namespace ferry::suites {
namespace {

// As backends/kernels/test_memory.cl has them.
struct Fault {
  std::uint64_t place;
  std::uint64_t wrong_bits;
};
constexpr std::uint64_t fault_slots = 256;
constexpr std::uint64_t fault_bytes = fault_slots * sizeof(Fault);
constexpr std::uint64_t bytes_in_thread = 64;

}  // namespace

Sweeper::Sweeper(Device& device, Queue& queue, std::uint64_t most_bytes)
    : queue_(queue),
      kernel_(device.kernel("test_sweep")),
      block_(std::bit_floor(kernel_.usual_block())),
      outcome_(device.allocate(MemoryKind::device, fault_bytes + 4 * (most_bytes / bytes_in_thread / block_))),
      host_outcome_(device.allocate(MemoryKind::pinned, outcome_.view().size)) {
  queue_.fill(outcome_.view(), {});
  queue_.finish();
}

void Sweeper::sweep(Stretch const& stretch, Pattern const& old, Pattern const& next, Way way) {
  auto const outcome = outcome_.view();
  Grid const grid{stretch.view.size / bytes_in_thread / block_, block_};
  queue_.launch(kernel_, grid,
                {stretch.view, outcome.slice(fault_bytes, outcome.size - fault_bytes), outcome.slice(0, fault_bytes),
                 stretch.address / 8, std::uint64_t{way == Way::down ? 1U : 0U}, static_cast<std::uint64_t>(old.kind),
                 old.seed, old.flip, static_cast<std::uint64_t>(next.kind), next.seed, next.flip});
  groups_ += static_cast<std::uint32_t>(grid.groups);
  if (old.kind != Pattern::Kind::nothing) checks_.push_back({stretch, old});
}

std::optional<WrongWord> Sweeper::await() {
  auto const host = host_outcome_.view();
  std::fill_n(host.data(), host.size, poison);
  queue_.copy(outcome_.view(), host);
  queue_.finish();
  auto const checks = std::exchange(checks_, {});

  std::span const tallies(reinterpret_cast<std::uint32_t const*>(host.data() + fault_bytes),
                          (host.size - fault_bytes) / 4);
  if (std::accumulate(tallies.begin(), tallies.end(), std::uint32_t{0}) != groups_) {
    throw WrongData("wrong data: the device left out a part of the check of its memory");
  }
  auto const fault = first_fault(checks);
  if (fault) {
    queue_.fill(outcome_.view().slice(0, fault_bytes), {});
    queue_.finish();
  }
  return fault;
}

std::optional<WrongWord> Sweeper::first_fault(std::span<Check const> checks) const {
  std::optional<WrongWord> first;
  for (auto const& fault : std::span(reinterpret_cast<Fault const*>(host_outcome_.view().data()), fault_slots)) {
    if (fault.wrong_bits == 0 || (first && first->place < fault.place)) continue;
    auto const check = std::ranges::find_if(
        checks, [&](Check const& each) { return 8 * fault.place - each.stretch.address < each.stretch.view.size; });
    if (check == checks.end()) throw WrongData("wrong data: the device spoilt the outcome of a check of its memory");
    first = {fault.place, fault.wrong_bits, check->pattern};
  }
  return first;
}

std::optional<WrongWord> first_wrong_word(std::span<std::byte const> bytes, Pattern const& pattern) {
  for (std::uint64_t place = 0; place < bytes.size() / 8; ++place) {
    std::uint64_t found = 0;
    std::memcpy(&found, &bytes[8 * place], 8);
    if (found != pattern.at(place)) return WrongWord{place, found ^ pattern.at(place), pattern};
  }
  return std::nullopt;
}

}  // namespace ferry::suites
