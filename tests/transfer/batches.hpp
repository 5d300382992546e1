#pragma once

#include <random>

#include "support/every_device.hpp"
#include "support/spy_device.hpp"
#include "transfer/eager.hpp"

namespace ferry::test {

/// Copies between separate allocations, and what each target's whole allocation holds after them.
struct Batch {
  std::vector<ViewPair> pairs;
  std::vector<Buffer> sources;
  std::vector<Buffer> targets;
  std::vector<std::vector<std::byte>> expected;
};

struct Kinds {
  MemoryKind source;
  MemoryKind target;
};

inline std::ostream& operator<<(std::ostream& out, Kinds kinds) {
  return out << to_string(kinds.source) << " to " << to_string(kinds.target);
}

constexpr Kinds pageable_upload{MemoryKind::pageable, MemoryKind::device};
constexpr Kinds pageable_download{MemoryKind::device, MemoryKind::pageable};
constexpr Kinds pinned_upload{MemoryKind::pinned, MemoryKind::device};
constexpr Kinds pinned_download{MemoryKind::device, MemoryKind::pinned};
constexpr Kinds inside_device{MemoryKind::device, MemoryKind::device};
constexpr std::array all_kinds{pageable_upload, pageable_download, pinned_upload, pinned_download, inside_device};

/// A device, the same one behind a spy, and seeded batches for both.
class WithBatches : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!device) return;
    spy = std::make_shared<SpyDevice>(device);
    spied = spy->make_queue();
  }

  std::uint64_t below(std::uint64_t limit) { return random() % limit; }

  /// At any alignment, with bytes around the target that must stay.
  void add_copy(Batch& batch, Kinds kinds, std::uint64_t size) {
    constexpr std::uint64_t margin = 300;
    auto const source = batch.sources.emplace_back(filled(kinds.source, size + margin, random())).view();
    auto const target = batch.targets.emplace_back(filled(kinds.target, size + margin, random())).view();
    auto const from = below(margin);
    auto const to = below(margin);
    batch.pairs.push_back({source.slice(from, size), target.slice(to, size)});
    auto& expected = batch.expected.emplace_back(read(target));
    std::ranges::copy(read(source.slice(from, size)), expected.data() + to);
  }

  /// Of no bytes up to more than the eager ring holds. The first is never empty.
  Batch random_batch(Kinds kinds, std::size_t count) {
    Batch batch;
    add_copy(batch, kinds, 1 + below(300 * KiB));
    while (batch.pairs.size() < count) add_copy(batch, kinds, below(1U << below(18)));
    return batch;
  }

  /// It waits for `queue` alone.
  bool has_arrived(Batch const& batch) {
    return std::ranges::equal(batch.targets, batch.expected, {}, [&](Buffer const& each) { return read(each.view()); });
  }

  std::shared_ptr<SpyDevice> spy;
  std::unique_ptr<Queue> spied;
  std::mt19937_64 random{17};
};

}  // namespace ferry::test
