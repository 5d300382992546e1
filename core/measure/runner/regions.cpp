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

}  // namespace

View Regions::Region::after() const {
  auto const end = before().size + inner.size;
  return whole.slice(end, whole.size - end);
}

Regions::~Regions() {
  for (auto const& region : regions_) workshop_.pool.give_back(region.whole);
}

View Regions::take(Device& device, Trial::Role role, MemoryKind kind, std::uint64_t size, std::uint64_t offset,
                   std::uint64_t seed) {
  auto const near = workshop_.near_each_device ? try_binding(device.info().numa_node) : Scope{};
  auto const guard = page_size();
  auto const length = guard + checked_bytes(1, offset) + checked_bytes(1, size) + guard;
  // The spare page is for a driver's small host allocations, which need not start on a page boundary.
  auto const buffer = workshop_.pool.take(device, kind, length + guard);
  workshop_.pulse.beat();
  auto const address = buffer.on_host() ? reinterpret_cast<std::uintptr_t>(buffer.data()) : 0;
  auto const whole = buffer.slice(round_up(address, guard) - address, length);
  auto const& region = regions_.emplace_back(Region{&device, role, whole, whole.slice(guard + offset, size), seed});

  if (role == Trial::Role::payload) {
    // The guards get payload too, so that a copy that overruns carries something other than poison.
    write_pattern(workshop_, device, whole, std::bind_front(generate_payload, seed));
  } else if (checking_) {
    write_poison(workshop_, device, region.before());
    write_poison(workshop_, device, region.after());
  }
  return region.inner;
}

void Regions::poison_destinations() {
  for (auto const& region : regions_) {
    if (region.role == Trial::Role::destination) write_poison(workshop_, *region.device, region.inner);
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
  auto const expected = [&](std::uint64_t position, std::span<std::byte> bytes) {
    poison_pattern(position, bytes);
    auto const end = position + bytes.size();
    auto piece = std::ranges::partition_point(pieces, [&](Piece const& p) { return p.target + p.size <= position; });
    for (; piece != pieces.end() && piece->target < end; ++piece) {
      auto const first = std::max(piece->target, position);
      auto const last = std::min(piece->target + piece->size, end);
      generate_payload(payload.seed, origin + piece->source + first - piece->target,
                       bytes.subspan(first - position, last - first));
    }
  };
  if (auto const bad = first_mismatch(workshop_, *find(target).device, target, expected)) {
    throw WrongData(fmt::format("wrong data at byte {} of {}: {}", bad->position, target.size, describe(*bad)));
  }
}

void Regions::check_guards() {
  for (auto const& region : regions_) {
    if (region.role == Trial::Role::payload) continue;
    if (auto const bad = first_mismatch(workshop_, *region.device, region.before(), poison_pattern)) {
      throw WrongData(fmt::format("wrong data at byte -{}: a write landed before the start of the destination",
                                  region.before().size - bad->position));
    }
    if (auto const bad = first_mismatch(workshop_, *region.device, region.after(), poison_pattern)) {
      throw WrongData(fmt::format("wrong data at byte {} of {}: a write ran past the end of the destination",
                                  region.inner.size + bad->position, region.inner.size));
    }
  }
}

std::uint64_t Regions::bytes(bool device_only) const {
  std::uint64_t total = 0;
  for (auto const& region : regions_) total += device_only && region.inner.on_host() ? 0 : region.inner.size;
  return total;
}

}  // namespace ferry
