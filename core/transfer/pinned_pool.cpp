#include <algorithm>
#include <bit>
#include <list>
#include <mutex>

#include <ferry/pinned_pool.hpp>

#include "base/arithmetic.hpp"
#include "base/forks.hpp"
#include "base/limits.hpp"
#include "base/pages.hpp"

namespace ferry {
namespace {

/// Blocks come in four sizes to an octave, so that results of slightly different sizes share them.
std::uint64_t block_bytes_for(std::uint64_t size) {
  return round_up(size, std::max(page_size(), std::bit_floor(size) / 4));
}

Buffer untouched_pages(std::uint64_t size) {
  require_host_room(size);
  // They fault in faster.
  auto const huge = prefer_pages(PageSize::huge);
  auto const pages = map_pages(size);
  return {host_view(pages.get(), size), pages};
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
    auto block = take_idle(bytes);
    if (block.empty() && make_room(bytes)) block = allocate(bytes);
    return block;
  }

  void take_back(Blocks& block) {
    if (made_in.forked()) return;
    std::scoped_lock const lock(mutex_);
    idle_.splice(idle_.begin(), block);
  }

  [[nodiscard]] std::uint64_t held_bytes() {
    std::scoped_lock const lock(mutex_);
    return held_;
  }

  void trim() {
    Blocks freed;
    std::scoped_lock const lock(mutex_);
    while (!idle_.empty()) evict_oldest(freed);
  }

  ProcessMark made_in;

 private:
  Blocks take_idle(std::uint64_t bytes) {
    std::scoped_lock const lock(mutex_);
    Blocks block;
    auto const found = std::ranges::find(idle_, bytes, [](Buffer const& each) { return each.view().size; });
    if (found != idle_.end()) block.splice(block.begin(), idle_, found);
    return block;
  }

  /// Freeing waits for the device, so `freed` is to outlast the lock.
  void evict_oldest(Blocks& freed) {
    held_ -= idle_.back().view().size;
    freed.splice(freed.begin(), idle_, std::prev(idle_.end()));
  }

  /// Counts `bytes` as held, if they fit once idle blocks are gone.
  bool make_room(std::uint64_t bytes) {
    Blocks freed;
    std::scoped_lock const lock(mutex_);
    auto lent = held_;
    for (auto const& each : idle_) lent -= each.view().size;
    if (bytes > limit_ - lent) return false;
    while (bytes > limit_ - held_) evict_oldest(freed);
    held_ += bytes;
    return true;
  }

  Blocks allocate(std::uint64_t bytes) {
    auto const near_the_device = prefer_node(device_->info().numa_node);
    Blocks block;
    try {
      block.push_back(device_->allocate(MemoryKind::pinned, bytes));
    } catch (Unsupported const&) {
      give_up_room(bytes);
    } catch (...) {
      give_up_room(bytes);
      throw;
    }
    return block;
  }

  void give_up_room(std::uint64_t bytes) {
    std::scoped_lock const lock(mutex_);
    held_ -= bytes;
  }

  std::shared_ptr<Device> device_;
  std::uint64_t limit_;

  std::mutex mutex_;  ///< over all that follows
  std::uint64_t held_ = 0;
  Blocks idle_;  ///< the latest first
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
