// Where a download goes: new pages, and the pool of pinned memory.

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#include <ferry/pinned_pool.hpp>

#include "base/limits.hpp"
#include "base/pages.hpp"
#include "support/fake_device.hpp"
#include "transfer/batches.hpp"

namespace ferry::test {
namespace {

using IntoNewMemory = WithBatches;
ON_EVERY_DEVICE(IntoNewMemory);
ON_THE_FAKE(IntoNewMemory);

TEST_P(IntoNewMemory, ADownloadArrivesAndLeavesItsNeighbours) {
  auto const source = filled(MemoryKind::device, 5 * MiB, 1);
  auto const pages = map_pages(6 * MiB);
  auto const all = host_view(pages.get(), 6 * MiB);
  all.data()[100] = all.data()[101 + 5 * MiB] = std::byte{9};
  EXPECT_EQ(Transfer::Engine(device, eager()).copy(*queue, source.view(), all.slice(101, 5 * MiB)), Route::staged);
  EXPECT_TRUE(read(all.slice(101, 5 * MiB)) == read(source.view()));
  EXPECT_EQ(all.data()[100], std::byte{9});
  EXPECT_EQ(all.data()[101 + 5 * MiB], std::byte{9});
}

TEST_P(IntoNewMemory, ThePoolsMemoryTakesADownloadAndMayOutliveThePool) {
  auto const source = filled(MemoryKind::device, 100'001, 1);
  auto const result = PinnedPool(device, MiB).take(100'001);
  EXPECT_EQ(result.view().kind, MemoryKind::pinned);
  Transfer(device).copy(*queue, source.view(), result.view());
  EXPECT_TRUE(read(result.view()) == read(source.view()));
}

std::size_t resident_pages(View view) {
  std::vector<unsigned char> states(view.size / page_size());
  mincore(view.data(), view.size, states.data());
  return static_cast<std::size_t>(std::ranges::count_if(states, [](unsigned state) { return (state & 1U) != 0; }));
}

TEST(NewPagesOfATarget, AreFaultedInAheadOfTheCopyAndNotFarAhead) {
  auto const pages = map_pages(128 * MiB);
  auto const target = host_view(pages.get(), 128 * MiB);
  CopyList const list({.size = target.size, .kind = MemoryKind::device}, target);
  NewPages fresh(list, MiB);
  while (fresh.fault_ahead_of(0)) {
  }
  EXPECT_THAT(resident_pages(target) * page_size(), AllOf(Ge(32 * MiB), Le(64 * MiB)));
  while (fresh.fault_ahead_of(target.size)) {
  }
  EXPECT_EQ(resident_pages(target) * page_size(), target.size);
  EXPECT_FALSE(NewPages(list, MiB).any());
}

class Pool : public Test {
 protected:
  std::shared_ptr<FakeDevice> device = std::make_shared<FakeDevice>();
  PinnedPool pool{device, 8 * MiB};
};

TEST_F(Pool, PinsOnceForResultsOfAboutOneSize) {
  for (auto const size : {MiB + 1, MiB + 5000, MiB + 200 * KiB}) EXPECT_EQ(pool.take(size).view().size, size);
  EXPECT_EQ(device->host_bytes, MiB + 256 * KiB);
  EXPECT_EQ(pool.held_bytes(), MiB + 256 * KiB);
  pool.trim();
  EXPECT_EQ(pool.held_bytes(), 0);
}

TEST_F(Pool, NeverLendsOneBlockTwiceNorHoldsMoreThanItsLimit) {
  std::mt19937 random(3);
  std::vector<Buffer> lent(6);
  std::set<MemoryKind> kinds;
  for (int i = 0; i < 300; ++i) {
    auto& slot = lent[random() % lent.size()];
    slot = {};
    auto taken = pool.take(1 + random() % (3 * MiB));
    for (auto const& other : lent) ASSERT_NE(other.view().handle, taken.view().handle);
    ASSERT_LE(pool.held_bytes(), 8 * MiB);
    kinds.insert(taken.view().kind);
    slot = std::move(taken);
  }
  EXPECT_THAT(kinds, UnorderedElementsAre(MemoryKind::pinned, MemoryKind::pageable));
}

TEST_F(Pool, IdleBlocksMakeRoomForAnotherSize) {
  std::ignore = pool.take(6 * MiB);
  EXPECT_EQ(pool.take(8 * MiB).view().kind, MemoryKind::pinned);
  EXPECT_EQ(pool.take(8 * MiB + 1).view().kind, MemoryKind::pageable);
}

TEST_F(Pool, TheSizeThatWasWantedLongestAgoGoesFirst) {
  for (auto const size : {2 * MiB, 3 * MiB, 2 * MiB, 4 * MiB, 2 * MiB}) std::ignore = pool.take(size);
  EXPECT_EQ(device->host_bytes, 9 * MiB);
  EXPECT_EQ(pool.held_bytes(), 6 * MiB);
}

TEST_F(Pool, GivesPageableMemoryWhenTheDriverPinsNoMore) {
  device->exhausted = {MemoryKind::pinned};
  EXPECT_EQ(pool.take(MiB).view().kind, MemoryKind::pageable);
  EXPECT_EQ(pool.held_bytes(), 0);
}

TEST_F(Pool, ThreadsShareIt) {
  auto const fill_and_check = [&](std::byte value) {
    for (int i = 0; i < 200; ++i) {
      auto const buffer = pool.take(8 * KiB);
      std::span const bytes(buffer.view().data(), buffer.view().size);
      std::ranges::fill(bytes, value);
      ASSERT_EQ(std::ranges::count(bytes, value), bytes.size());
    }
  };
  std::jthread const other(fill_and_check, std::byte{1});
  fill_and_check(std::byte{2});
}

/// This thread's, or -1 where Linux has none.
int memory_policy() {
  int policy = 0;
  return syscall(SYS_get_mempolicy, &policy, nullptr, 0, nullptr, 0) == 0 ? policy : -1;
}

TEST(NearTheDevice, TheRingAndThePoolPreferItsNodeAndTheThreadsPolicyComesBack) {
  if (memory_policy() != MPOL_DEFAULT) GTEST_SKIP() << "there are no NUMA policies here, or one is set";
  auto const device = std::make_shared<FakeDevice>();
  device->facts.numa_node = 0;
  auto const remote = device->allocate(MemoryKind::device, MiB);
  std::vector<int> policies;
  device->on_allocation = [&] { policies.push_back(memory_policy()); };
  std::vector<char> const data(MiB);
  Transfer::Engine(device, eager()).copy(*device->make_queue(), host_view(data), remote.view());
  std::ignore = PinnedPool(device, MiB).take(1);
  EXPECT_THAT(policies, ElementsAre(MPOL_PREFERRED, MPOL_PREFERRED));
  EXPECT_EQ(memory_policy(), MPOL_DEFAULT);
}

}  // namespace
}  // namespace ferry::test
