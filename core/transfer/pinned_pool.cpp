#include <algorithm>
#include <atomic>
#include <bit>
#include <list>
#include <map>
#include <mutex>

#include <ferry/pinned_pool.hpp>

#include "base/arithmetic.hpp"
#include "base/forks.hpp"
#include "base/limits.hpp"
#include "base/pages.hpp"
#include "transfer/new_pages.hpp"

namespace ferry {
namespace {

/// Blocks come in four sizes to an octave, so that results of slightly different sizes share them.
std::uint64_t block_bytes_for(std::uint64_t size) {
  return round_up(size, std::max(page_size(), std::bit_floor(size) / 4));
}

}  // namespace

class PinnedPool::Store {
 public:
  /// Lists, so that a block moves between them without an allocation that could fail.
  using Blocks = std::list<Buffer>;

  Store(std::shared_ptr<Device> device, std::uint64_t limit) : device_(std::move(device)), limit_(limit) {}

  /// One block, or none.
  Blocks lend(std::uint64_t size) {
    if (size > limit_) return {};
    auto const bytes = std::min(block_bytes_for(size), limit_);
    if (auto block = take_idle(bytes); !block.empty()) return block;

    std::scoped_lock const lock(pinning_);
    return make_room(bytes) ? allocate(bytes) : Blocks();
  }

  void take_back(Blocks& block) {
    if (made_in.forked()) return;
    std::scoped_lock const lock(mutex_);
    auto const bytes = block.front().view().size;
    auto& idle = shelves_.at(bytes).idle;
    idle.splice(idle.begin(), block);
    idle_bytes_ += bytes;
  }

  [[nodiscard]] std::uint64_t held_bytes() const { return held_; }

  void trim() {
    std::scoped_lock const lock(pinning_);
    while (free_one()) {
    }
  }

  ProcessMark made_in;

 private:
  /// For blocks of one size.
  struct Shelf {
    Blocks idle;
    std::uint64_t last_request = 0;
  };

  Blocks take_from(Shelf& shelf) {
    Blocks block;
    if (shelf.idle.empty()) return block;
    block.splice(block.begin(), shelf.idle, shelf.idle.begin());
    idle_bytes_ -= block.front().view().size;
    return block;
  }

  Blocks take_idle(std::uint64_t bytes) {
    std::scoped_lock const lock(mutex_);
    auto& shelf = shelves_[bytes];
    shelf.last_request = ++requests_;
    return take_from(shelf);
  }

  /// An idle block of the size that was asked for longest ago, or none.
  Blocks take_least_wanted() {
    std::scoped_lock const lock(mutex_);
    Shelf* oldest = nullptr;
    for (auto& [bytes, shelf] : shelves_) {
      if (!shelf.idle.empty() && (oldest == nullptr || shelf.last_request < oldest->last_request)) oldest = &shelf;
    }
    return oldest != nullptr ? take_from(*oldest) : Blocks();
  }

  std::uint64_t lent_bytes() {
    std::scoped_lock const lock(mutex_);
    return held_ - idle_bytes_;
  }

  // These need `pinning_`.

  bool free_one() {
    auto const block = take_least_wanted();
    if (!block.empty()) held_ -= block.front().view().size;
    return !block.empty();
  }

  bool make_room(std::uint64_t bytes) {
    if (bytes > limit_ - lent_bytes()) return false;
    while (bytes > limit_ - held_) {
      if (!free_one()) return false;
    }
    return true;
  }

  Blocks allocate(std::uint64_t bytes) {
    auto const near_the_device = prefer_node(device_->info().numa_node);
    Blocks block;
    try {
      block.push_back(device_->allocate(MemoryKind::pinned, bytes));
    } catch (Unsupported const&) {
      return block;
    }
    held_ += bytes;
    return block;
  }

  std::shared_ptr<Device> device_;
  std::uint64_t limit_;

  /// Pinning and freeing are slow, and may wait for the device. They hold up only each other.
  std::mutex pinning_;
  std::atomic<std::uint64_t> held_ = 0;

  std::mutex mutex_;  ///< over all that follows
  std::map<std::uint64_t, Shelf> shelves_;
  std::uint64_t idle_bytes_ = 0;
  std::uint64_t requests_ = 0;
};

PinnedPool::PinnedPool(std::shared_ptr<Device> device, std::uint64_t limit) {
  if (!device) throw UsageError("a PinnedPool needs a device");
  store_ = std::make_shared<Store>(std::move(device), limit);
}

PinnedPool::Store& PinnedPool::store() const {
  if (!store_) throw UsageError("this PinnedPool has been moved from");
  store_->made_in.refuse_if_forked("this PinnedPool was made");
  return *store_;
}

Buffer PinnedPool::take(std::uint64_t size) {
  auto& from = store();
  if (size == 0) return {View{.kind = MemoryKind::pinned}, std::make_shared<char>()};
  auto lent = from.lend(size);
  if (lent.empty()) return untouched_pages(size);

  auto const view = lent.front().view().slice(0, size);
  auto give_back = [block = std::make_shared<Store::Blocks>(std::move(lent)), pool = std::weak_ptr(store_)](void*) {
    if (auto const alive = pool.lock()) alive->take_back(*block);
  };
  return {view, Scope(view.handle, std::move(give_back))};
}

std::uint64_t PinnedPool::held_bytes() const { return store().held_bytes(); }

void PinnedPool::trim() { store().trim(); }

}  // namespace ferry
