// In another's program, a capturing stream and memory that is not what it seems get the driver's call.

#include "support/fake_device.hpp"
#include "transfer/batches.hpp"

namespace ferry::test {
namespace {

class AsAGuest : public WithBatches {
 protected:
  /// The calls that each shape of copy makes, between each pair of kinds.
  void expect_only_the_drivers_calls() {
    Transfer::Engine engine(spy, eager(true));
    std::vector<SpyDevice::Call> calls;
    for (auto const kinds : all_kinds) {
      Batch batch;
      for (int i = 0; i < 3; ++i) add_copy(batch, kinds, 50 * KiB);
      auto const [source, target] = batch.pairs[0];
      spy->watch = [&](SpyDevice::Call call) { calls.push_back(call); };
      std::array const routes{engine.copy(*spied, source, target), engine.copy(*spied, batch.pairs),
                              engine.copy(*spied, source, target, Rect{10, 8, 16, 16}),
                              engine.copy(*spied, source, target, std::array{Piece{0, 0, 8}, Piece{99, 99, 8}})};
      spy->watch = [](SpyDevice::Call) {};
      EXPECT_THAT(routes, Each(Route::plain)) << kinds;
      EXPECT_THAT(std::exchange(calls, {}), AllOf(SizeIs(1 + 3 + 1 + 2), Each(SpyDevice::Call::copy))) << kinds;
      spied->finish();
      EXPECT_TRUE(has_arrived(batch)) << kinds;
    }
  }
};
ON_THE_FAKE(AsAGuest);

TEST_P(AsAGuest, ACapturingQueueGetsTheDriversCalls) {
  spy->capturing = true;
  expect_only_the_drivers_calls();
}

TEST_P(AsAGuest, ManagedOrForeignDeviceMemoryGetsTheDriversCalls) {
  spy->is_ordinary = [](View view) { return view.on_host(); };
  expect_only_the_drivers_calls();
}

TEST_P(AsAGuest, OneOddPairLeavesTheOthersTheirFastWay) {
  for (auto const kinds : all_kinds) {
    Batch batch;
    for (int i = 0; i < 5; ++i) add_copy(batch, kinds, 50 * KiB);
    auto const odd = batch.pairs[2];
    spy->is_ordinary = [&](View view) { return view.handle != odd.source.handle; };
    std::vector<View> sources;
    dynamic_cast<FakeDevice&>(*device).tamper = [&](View& source, View&) { sources.push_back(source); };
    EXPECT_NE(Transfer::Engine(spy, eager(true)).copy(*spied, batch.pairs), Route::plain) << kinds;
    dynamic_cast<FakeDevice&>(*device).tamper = [](View&, View&) {};
    EXPECT_THAT(sources, Contains(AllOf(Field(&View::handle, odd.source.handle), Field(&View::size, 50 * KiB))));
    spied->finish();
    EXPECT_TRUE(has_arrived(batch)) << kinds;
  }
}

TEST_P(AsAGuest, AnAsynchronousCopyJoinsTheGraphAndTheHostMayNotWaitForIt) {
  auto const batch = random_batch(pinned_upload, 2);
  spy->capturing = true;
  Transfer transfer(spy);
  auto const pending = transfer.copy_async(*spied, batch.pairs);
  EXPECT_THAT([&] { pending.wait(); }, Refuses("part of a graph"));
  pending.order_before(*queue);
  EXPECT_TRUE(has_arrived(batch));
}

}  // namespace
}  // namespace ferry::test
