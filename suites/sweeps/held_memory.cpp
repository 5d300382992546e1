#include "held_memory.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/quantity.hpp"
#include "device/drain.hpp"
#include "suites/patterns.hpp"

namespace ferry::suites {
namespace {

constexpr std::uint64_t smallest_block = 2 * MiB;

std::uint64_t largest_block(Device const& device) {
  auto const& facts = device.info();
  auto const wanted = facts.kind == DeviceKind::gpu ? GiB : 32 * MiB;
  return std::bit_floor(std::min(wanted, facts.max_allocation_bytes.value_or(wanted)));
}

}  // namespace

std::vector<Pass> quick_passes(std::uint64_t seed) {
  Pattern const own_address{Pattern::Kind::by_address, seed};
  return {{own_address}, {own_address.inverted(), Way::down}, {}};
}

std::vector<Pass> thorough_passes(std::uint64_t seed, std::uint64_t cycle) {
  using enum Pattern::Kind;
  std::mt19937_64 random(seed + cycle);
  std::uint64_t const one_in_each_byte = 0x0101'0101'0101'0101U << cycle % 8;
  std::vector<Pass> passes;
  // These are moving inversions.
  for (auto const& pattern : {Pattern{by_address, random()}, Pattern{plain}, Pattern{plain, 0, one_in_each_byte},
                              Pattern{walking, cycle}, Pattern{plain, 0, random()}}) {
    passes.push_back({pattern, Way::up});
    passes.push_back({pattern.inverted(), Way::down});
  }
  // Every twentieth keeps what it has, while its neighbours change.
  passes.push_back({{every_twentieth, cycle, ~passes.back().next.flip}});
  passes.push_back({{by_address, random()}});
  passes.push_back({{by_address, random()}, Way::up, true});
  passes.push_back({{by_address, random()}, Way::down, true});
  return passes;
}

HeldMemory::HeldMemory(Device& device, Queue& queue, bool beside_others, Heartbeat& heartbeat)
    : queue_(queue),
      heartbeat_(heartbeat),
      sweeper_(device, queue, largest_block(device)),
      share_(share_of(device.info(), read_memory_state(device), beside_others)) {
  take_blocks(device, largest_block(device));
  if (blocks_.empty()) throw OutOfMemory("the device has no memory to spare");
}

HeldMemory::~HeldMemory() {
  for (auto& block : blocks_) {
    block.buffer = {};
    heartbeat_.beat();
  }
}

MemoryTest HeldMemory::coverage() const {
  MemoryTest test{bytes_, share_.free_bytes, share_.bounded_by};
  if (bytes_ + std::max(share_.bytes / 200, smallest_block) < share_.bytes) {
    test.doubt = fmt::format("the device gave {} of the {} that were due", format_rough_size(bytes_),
                             format_rough_size(share_.bytes));
  }
  return test;
}

void HeldMemory::take_blocks(Device& device, std::uint64_t largest) {
  for (auto size = largest; size >= smallest_block; size /= 2) {
    try {
      while (bytes_ + size <= share_.bytes) {
        auto buffer = device.allocate(MemoryKind::device, size);
        Stretch const stretch{buffer.view(), bytes_};
        blocks_.push_back({std::move(buffer), stretch});
        bytes_ += size;
        heartbeat_.beat();
      }
    } catch (OutOfMemory const&) {
      // The host must not be drained in ever smaller blocks, as a GPU's own memory may be.
      if (!share_.bounded_by.empty()) return;
    }
  }
}

std::uint64_t HeldMemory::queue_pass(Pass const& pass, Block& block) {
  auto const& [view, address] = block.stretch;
  auto const old = block.pattern;
  bool const reads = old.kind != Pattern::Kind::nothing;
  bool const writes = pass.next.kind != Pattern::Kind::nothing;
  if (writes) block.pattern = pass.next;
  if (!pass.moves) {
    sweeper_.sweep(block.stretch, old, pass.next, pass.way);
    return (reads ? view.size : 0) + (writes ? view.size : 0);
  }

  auto const half = view.size / 2;
  Stretch source{view.slice(0, half), address};
  Stretch target{view.slice(half, half), address + half};
  if (pass.way == Way::down) std::swap(source, target);
  queue_.copy(source.view, target.view);
  auto moved = old;
  moved.seed += source.address / 8 - target.address / 8;
  sweeper_.sweep(target, moved, pass.next);
  sweeper_.sweep(source, old, pass.next);
  return 3 * view.size;
}

std::uint64_t HeldMemory::take_through(Pass const& pass, std::size_t first, std::size_t last) {
  DrainOnError const draining(queue_);
  std::uint64_t traffic = 0;
  for (auto i = first; i < last; ++i) {
    traffic += queue_pass(pass, blocks_.at(pass.way == Way::up ? i : first + last - 1 - i));
  }
  refuse(sweeper_.await());
  return traffic;
}

double HeldMemory::take_all_through(std::vector<Pass> const& passes) {
  constexpr std::size_t blocks_at_once = 32;
  auto const start = steady_now();
  std::uint64_t traffic = 0;
  for (auto const& pass : passes) {
    for (std::size_t done = 0; done < blocks(); done += blocks_at_once) {
      auto const count = std::min(blocks_at_once, blocks() - done);
      auto const first = pass.way == Way::up ? done : blocks() - done - count;
      traffic += take_through(pass, first, first + count);
      heartbeat_.beat();
    }
  }
  return static_cast<double>(traffic) / Nanoseconds(steady_now() - start).count();
}

void HeldMemory::check_on_host() {
  auto const& first = blocks_.front();
  refuse(first_wrong_word(download<std::byte>(queue_, first.stretch.view.slice(0, 64 * KiB)), first.pattern));
}

void HeldMemory::refuse(std::optional<WrongWord> const& fault) const {
  if (fault) throw WrongData("wrong data in the device's memory " + fault->describe(bytes_));
}

}  // namespace ferry::suites
