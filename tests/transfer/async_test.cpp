// Copies that return at once: their order, their handles and their errors.

#include <thread>

#include "transfer/batches.hpp"

namespace ferry::test {
namespace {

class Async : public WithBatches {
 protected:
  /// Large enough to be staged on a GPU.
  Batch one_copy(Kinds kinds) {
    Batch batch;
    add_copy(batch, kinds, 3 * MiB + 1);
    return batch;
  }

  /// Holds other threads at such a call until `go_on` is set. Counts them.
  void hold_other_threads_at(SpyDevice::Call which) {
    spy->watch = [this, which, caller = std::this_thread::get_id()](SpyDevice::Call call) {
      if (call != which || std::this_thread::get_id() == caller || go_on) return;
      ++held;
      held.notify_all();
      go_on.wait(false);
    };
  }

  void release_them() {
    go_on = true;
    go_on.notify_all();
  }

  std::atomic<int> held = 0;
  std::atomic<bool> go_on = false;
};
ON_EVERY_DEVICE(Async);
ON_THE_FAKE(Async);

TEST_P(Async, EveryShapeHasArrivedAfterWait) {
  Transfer transfer(device);
  for (auto const kinds : all_kinds) {
    std::array const batches{one_copy(kinds), one_copy(kinds), one_copy(kinds), random_batch(kinds, 20)};
    auto const ends = [&](std::size_t index) { return batches.at(index).pairs[0]; };
    auto const size = ends(0).source.size;
    std::array const pending{
        transfer.copy_async(*queue, ends(0).source, ends(0).target),
        transfer.copy_async(*queue, ends(1).source, ends(1).target, std::vector<Piece>{{9, 9, size - 9}, {0, 0, 9}}),
        transfer.copy_async(*queue, ends(2).source, ends(2).target, Rect{1, size, size, size}),
        transfer.copy_async(*queue, std::vector(batches[3].pairs))};
    for (std::size_t i = 0; i < batches.size(); ++i) {
      pending.at(i).wait();
      EXPECT_TRUE(pending.at(i).is_done());
      EXPECT_TRUE(has_arrived(batches.at(i))) << kinds << ", shape " << i;
    }
  }
}

TEST_P(Async, ItStartsAfterTheWorkInTheQueueAndBeforeWorkThatWaitsForIt) {
  Transfer transfer(device);
  for (auto const kind : {MemoryKind::pageable, MemoryKind::pinned}) {
    auto const first = filled(MemoryKind::device, 3 * MiB, 1);
    auto const host = filled(kind, 3 * MiB, 2);
    auto const middle = filled(MemoryKind::device, 3 * MiB, 3);
    auto const last = filled(MemoryKind::device, 3 * MiB, 4);
    auto const other = device->make_queue();

    queue->copy(first.view(), host.view());
    auto const pending = transfer.copy_async(*queue, host.view(), middle.view());
    pending.order_before(*other);
    other->copy(middle.view(), last.view());
    other->finish();
    EXPECT_TRUE(read(last.view()) == read(first.view())) << to_string(kind);
  }
}

TEST_P(Async, TheCallReturnsFirstAndAnUploadAndADownloadRunTogether) {
  auto const up = one_copy(pageable_upload);
  auto const down = one_copy(pageable_download);
  hold_other_threads_at(SpyDevice::Call::copy);
  Transfer transfer(spy);
  auto const upload = transfer.copy_async(*spied, up.pairs);
  auto const download = transfer.copy_async(*spied, down.pairs);
  for (auto seen = held.load(); seen < 2; seen = held.load()) held.wait(seen);
  EXPECT_FALSE(upload.is_done());
  EXPECT_FALSE(download.is_done());

  release_them();
  upload.wait();
  download.wait();
  EXPECT_TRUE(has_arrived(up));
  EXPECT_TRUE(has_arrived(down));
}

TEST_P(Async, OneThatWaitsForItsQueueLeavesTheStagingMemoryToOthers) {
  for (auto const kinds : {pageable_upload, pageable_download}) {
    auto const waiting = one_copy(kinds);
    auto const passing = one_copy(kinds);
    Transfer::Engine engine(spy, eager());
    auto const other = spy->make_queue();
    held = 0;
    go_on = false;
    hold_other_threads_at(SpyDevice::Call::finish);
    std::jthread first([&] { engine.copy(*other, waiting.pairs); });
    held.wait(0);
    EXPECT_EQ(engine.copy(*spied, passing.pairs), Route::staged);
    release_them();
    first.join();
    other->finish();
    spied->finish();
    EXPECT_TRUE(has_arrived(waiting) && has_arrived(passing));
  }
}

TEST_P(Async, CopiesOfOneDirectionKeepTheirOrder) {
  Transfer transfer(device);
  auto const target = filled(MemoryKind::device, 2 * MiB, 0);
  std::array const sources{filled(MemoryKind::pageable, 2 * MiB, 1), filled(MemoryKind::pinned, 2 * MiB, 2),
                           filled(MemoryKind::pageable, 2 * MiB, 3)};
  std::vector<PendingCopy> pending;
  pending.reserve(sources.size());
  for (auto const& source : sources) pending.push_back(transfer.copy_async(*queue, source.view(), target.view()));
  pending.back().wait();
  EXPECT_TRUE(pending.front().is_done());
  EXPECT_TRUE(read(target.view()) == read(sources.back().view()));
}

TEST_P(Async, TheEndOfTheHandleOrOfTheTransferWaits) {
  auto const first = one_copy(pinned_download);
  auto const second = one_copy(pageable_download);
  PendingCopy outliving;
  {
    Transfer transfer(device);
    { auto const dropped = transfer.copy_async(*device->make_queue(), first.pairs); }
    EXPECT_TRUE(has_arrived(first));
    outliving = transfer.copy_async(*queue, second.pairs);
  }
  EXPECT_TRUE(has_arrived(second));
  EXPECT_TRUE(outliving.is_done());
}

TEST_P(Async, AnErrorComesOutOfItsOwnHandleEveryTime) {
  Transfer transfer(spy);
  for (auto const kinds : {pageable_upload, pageable_download, pinned_upload}) {
    auto const batch = one_copy(kinds);
    // The first call is the caller's own, which marks its queue.
    for (int call = 2;; call += 1 + call / 4) {
      spy->fail_call(call);
      auto const pending = transfer.copy_async(*spied, batch.pairs);
      auto const injected = Refuses<DriverError>("injected");
      bool const threw = Value([&] { pending.wait(); }, injected);
      ASSERT_EQ(threw, !spy->call_off_failure()) << kinds << ", call " << call;
      if (!threw) break;
      EXPECT_THAT([&] { return pending.is_done(); }, injected);
      EXPECT_THAT([&] { pending.order_before(*queue); }, injected);
    }
    EXPECT_TRUE(has_arrived(batch)) << kinds;
  }
}

TEST_P(Async, ThreadsMayStartAndAwaitCopiesAtOnce) {
  Transfer transfer(device);
  std::array const batches{one_copy(pageable_upload), one_copy(pageable_download), one_copy(pageable_upload)};
  {
    std::vector<std::jthread> threads;
    threads.reserve(batches.size());
    for (auto const& batch : batches) {
      threads.emplace_back([&] {
        auto const own = device->make_queue();
        for (int i = 0; i < 4; ++i) {
          auto const pending = transfer.copy_async(*own, batch.pairs);
          std::jthread const also_waiting([pending] { pending.wait(); });
          pending.wait();
          transfer.copy(*own, batch.pairs);
          own->finish();
        }
      });
    }
  }
  for (auto const& batch : batches) EXPECT_TRUE(has_arrived(batch));
}

TEST_P(Async, AnEmptyHandleOrListIsDone) {
  EXPECT_TRUE(PendingCopy().is_done());
  EXPECT_EQ(Transfer(device).copy_async(*queue, std::span<ViewPair const>()).wait(), Route::plain);
}

}  // namespace
}  // namespace ferry::test
