#include "measure/runner/regions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/arithmetic.hpp"
#include "measure/runner/contents.hpp"
#include "measure/runner/payload.hpp"
#include "measure/topology/numa.hpp"

namespace ferry {
namespace {

std::string describe(Mismatch const& mismatch) {
  auto const name = [](std::byte value) {
    return fmt::format("0x{:02x}{}", std::to_integer<unsigned>(value), value == poison ? " (never written)" : "");
  };
  return fmt::format("expected {}, found {}", name(mismatch.expected), name(mismatch.found));
}

/// Poison, except where the pieces put bytes of the payload `seed`, which they count from `origin`.
Pattern pattern_of_pieces(std::span<Piece const> sorted_pieces, std::uint64_t seed, std::uint64_t origin) {
  return [=](std::uint64_t start, std::span<std::byte> bytes) {
    poison_pattern(start, bytes);
    auto const end = start + bytes.size();
    auto const ends_before = [&](Piece const& piece) { return piece.target + piece.size <= start; };
    auto piece = std::ranges::partition_point(sorted_pieces, ends_before);
    for (; piece != sorted_pieces.end() && piece->target < end; ++piece) {
      auto const first = std::max(piece->target, start);
      auto const last = std::min(piece->target + piece->size, end);
      auto const in_payload = origin + piece->source + (first - piece->target);
      generate_payload(seed, in_payload, bytes.subspan(first - start, last - first));
    }
  };
}

}  // namespace

View Regions::Region::after() const {
  auto const end = before().size + inner.size;
  return whole.slice(end, whole.size - end);
}

Regions::~Regions() {
  for (auto const& region : regions_) resources_.pool.give_back(region.whole);
}

View Regions::take(Device& device, Trial::Role role, MemoryKind kind, std::uint64_t size, std::uint64_t offset,
                   std::uint64_t seed) {
  auto const near = resources_.near_each_device ? try_binding(device.info().numa_node) : Scope{};
  auto const guard = page_size();
  auto const length = guard + checked_bytes(1, offset) + checked_bytes(1, size) + guard;
  // The spare page is for a driver's small host allocations, which need not start on a page boundary.
  auto const buffer = resources_.pool.take(device, kind, length + guard);
  resources_.heartbeat.beat();
  auto const address = buffer.on_host() ? reinterpret_cast<std::uintptr_t>(buffer.data()) : 0;
  auto const to_page_boundary = round_up(address, guard) - address;
  auto const whole = buffer.slice(to_page_boundary, length);
  auto const inner = whole.slice(guard + offset, size);
  auto const& region = regions_.emplace_back(Region{&device, role, whole, inner, seed});

  if (role == Trial::Role::payload) {
    // The guards get payload too, so that a copy that overruns carries something other than poison.
    write_pattern(resources_, device, whole, std::bind_front(generate_payload, seed));
  } else if (checking_) {
    write_poison(resources_, device, region.before());
    write_poison(resources_, device, region.after());
  }
  return region.inner;
}

void Regions::poison_destinations() {
  for (auto const& region : regions_) {
    if (region.role == Trial::Role::destination) write_poison(resources_, *region.device, region.inner);
  }
}

Regions::Region const& Regions::find(View view) const {
  auto const found = std::ranges::find(regions_, view.handle, [](Region const& region) { return region.whole.handle; });
  if (found == regions_.end()) throw UsageError("only memory that the trial handed out can be checked this way");
  return *found;
}

void Regions::check_pieces(View source, View target, std::vector<Piece> pieces) {
  auto const& payload = find(source);
  if (payload.role != Trial::Role::payload) throw UsageError("the source of a check must be a payload");
  if (!std::ranges::is_sorted(pieces, {}, &Piece::target)) std::ranges::sort(pieces, {}, &Piece::target);
  for (auto const& piece : pieces) {
    std::ignore = source.slice(piece.source, piece.size);
    std::ignore = target.slice(piece.target, piece.size);
  }

  // The payload is made again, not read back: a copy in the wrong direction would leave both ends equal.
  auto const origin = source.offset - payload.whole.offset;
  auto const expected = pattern_of_pieces(pieces, payload.seed, origin);
  if (auto const bad = first_mismatch(resources_, *find(target).device, target, expected)) {
    throw WrongData(fmt::format("wrong data at byte {} of {}: {}", bad->position, target.size, describe(*bad)));
  }
}

void Regions::check_guards() {
  for (auto const& region : regions_) {
    if (region.role == Trial::Role::payload) continue;
    if (auto const bad = first_mismatch(resources_, *region.device, region.before(), poison_pattern)) {
      throw WrongData(fmt::format("wrong data at byte -{}: a write landed before the start of the destination",
                                  region.before().size - bad->position));
    }
    if (auto const bad = first_mismatch(resources_, *region.device, region.after(), poison_pattern)) {
      throw WrongData(fmt::format("wrong data at byte {} of {}: a write ran past the end of the destination",
                                  region.inner.size + bad->position, region.inner.size));
    }
  }
}

std::uint64_t Regions::bytes() const {
  std::uint64_t total = 0;
  for (auto const& region : regions_) total += region.inner.size;
  return total;
}

std::uint64_t Regions::device_bytes() const {
  std::uint64_t total = 0;
  for (auto const& region : regions_) {
    if (!region.inner.on_host()) total += region.inner.size;
  }
  return total;
}

}  // namespace ferry
