// Self-tuning, on the fake's virtual clock.

#include <random>

#include "support/fake_device.hpp"
#include "support/matchers.hpp"
#include "transfer/eager.hpp"

namespace ferry::test {
namespace {

using namespace std::chrono_literals;

/// The copy engine takes 105 µs for the 1 MiB.
class SelfTuning : public Test {
 protected:
  SelfTuning() {
    device->takes_host_addresses = true;
    settings.self_tuning = true;
    settings.trial_bytes = 4 * MiB;
  }

  /// The route of the last of some copies.
  Route settled_route(Transfer::Engine& engine, View source, Overlap overlap = Overlap::no) {
    auto route = Route::fallback;
    for (int i = 0; i < 40; ++i) {
      route = engine.copy(*queue, source, remote.view().slice(0, source.size), overlap);
      queue->finish();
    }
    return route;
  }

  Transfer::Engine make_engine() { return {device, settings, device->clock()}; }

  std::shared_ptr<FakeDevice> device = std::make_shared<FakeDevice>();
  std::unique_ptr<Queue> queue = device->make_queue();
  Buffer pinned = device->allocate(MemoryKind::pinned, MiB);
  Buffer pageable = device->allocate(MemoryKind::pageable, MiB);
  Buffer remote = device->allocate(MemoryKind::device, MiB);
  Tuning settings = eager(true);
};

TEST_F(SelfTuning, PinnedMemoryGoesByTheFasterOfEngineAndKernel) {
  for (auto const& [kernel_time, route] : {std::pair(100'000, Route::kernel), {110'000, Route::plain}}) {
    device->launch_cost = kernel_time;
    auto engine = make_engine();
    EXPECT_EQ(settled_route(engine, pinned.view()), route) << kernel_time;
    EXPECT_THAT(engine.tuning_report().trials, AllOf(Ge(4), Le(10)));
  }
}

TEST_F(SelfTuning, TheRingIsReadByAKernelOnlyWhereThatIsFaster) {
  for (auto const kernel_time : {100, 100'000}) {
    device->launch_cost = kernel_time;
    // The driver's pageable copy is slow.
    device->cost = [](View source, View) {
      return static_cast<std::int64_t>(source.size) / (source.kind == MemoryKind::pageable ? 1 : 10);
    };
    auto engine = make_engine();
    EXPECT_EQ(settled_route(engine, pageable.view()), Route::staged);
    int engine_calls = 0;
    device->tamper = [&](View&, View&) { ++engine_calls; };
    engine.copy(*queue, pageable.view(), remote.view());
    device->tamper = [](View&, View&) {};
    EXPECT_EQ(engine_calls == 0, kernel_time == 100);
  }
}

TEST_F(SelfTuning, WhereStagingLosesTheDriverGetsTheCopy) {
  device->launch_cost = 100'000;
  auto engine = make_engine();
  EXPECT_EQ(settled_route(engine, pageable.view()), Route::plain);
}

TEST_F(SelfTuning, ACopyBesideTheCallersKernelsLeavesThemTheComputeUnits) {
  auto engine = make_engine();
  EXPECT_EQ(settled_route(engine, pinned.view(), Overlap::yes), Route::plain);
}

TEST_F(SelfTuning, ItCanBeTurnedOff) {
  EXPECT_TRUE(tuning_for(*device, {}).self_tuning);
  settings.self_tuning = tuning_for(*device, {.self_tuning = false}).self_tuning;
  auto engine = make_engine();
  EXPECT_EQ(settled_route(engine, pinned.view()), Route::plain);
  EXPECT_EQ(engine.tuning_report().trials, 0);
}

TEST_F(SelfTuning, ACopyThatWouldNotBlockNeverWaitsBehindEarlierWorkForATrial) {
  settings.staged_from = MiB;
  settings.pieces_from = 16;
  auto engine = make_engine();
  engine.copy(*queue, pageable.view(), remote.view());
  auto gate = queue->hold();
  for (auto const source : {pinned.view(), pageable.view().slice(0, MiB / 2)}) {
    for (int i = 0; i < 5; ++i) engine.copy(*queue, source, remote.view().slice(0, source.size));
  }
  EXPECT_EQ(engine.tuning_report().kinds, 3);
  EXPECT_EQ(engine.tuning_report().trials, 0);
  gate.reset();
  queue->finish();
}

TEST_F(SelfTuning, ItCostsAtMost100MillisecondsHoweverManyKindsOfCopyThereAre) {
  device->launch_cost = 5'000'000;
  auto engine = make_engine();
  std::int64_t by_the_driver = 0;
  for (std::uint64_t size = KiB; size <= MiB; size += size / 4) {
    settled_route(engine, pinned.view().slice(0, size));
    by_the_driver += 40 * device->cost(pinned.view().slice(0, size), {});
  }
  auto const lost = std::chrono::nanoseconds(device->time->load() - by_the_driver);
  EXPECT_THAT(lost, AllOf(Gt(20ms), Le(100ms)));
  EXPECT_GE(engine.tuning_report().time_lost, lost);
}

TEST_F(SelfTuning, OnASlowLinkTrialsAreShortened) {
  device->cost = [](View source, View) { return 40 * static_cast<std::int64_t>(source.size); };
  device->launch_cost = 9'000'000;
  auto engine = make_engine();
  settled_route(engine, pinned.view());
  EXPECT_THAT(engine.tuning_report().time_lost, AllOf(Gt(40ms), Le(75ms)));
}

TEST(Contests, TheDriverIsLeftOnlyForWhatBeatsItsBest) {
  Contest contest({{Way::driver}, {Way::kernel}});
  for (double const rate : {46, 55, 47}) {
    contest.record({Way::driver}, MiB, Nanoseconds(MiB / rate));
    contest.record({Way::kernel}, MiB, Nanoseconds(MiB / 51.0));
  }
  EXPECT_EQ(contest.leader().way, Way::driver);
}

TEST(Contests, MoreThreadsMustGainMoreThanFewer) {
  for (auto const& [threads, winner] : {std::pair(12U, 8U), {5U, 5U}}) {
    Contest contest({{Way::staged, 8}, {Way::staged, threads}});
    while (auto const choice = contest.next_trial()) contest.record(*choice, MiB, choice->threads == 8 ? 103us : 100us);
    EXPECT_EQ(contest.leader().threads, winner);
  }
}

/// The winner among choices with these rates, where one trial in eight is disturbed.
unsigned winner_among(std::vector<double> const& rates, std::mt19937& random) {
  std::vector<Choice> choices;
  choices.reserve(rates.size());
  for (unsigned i = 0; i < rates.size(); ++i) choices.push_back({Way::staged, i});
  Contest contest(choices);
  std::normal_distribution noise(1.0, 0.01);
  while (auto const choice = contest.next_trial()) {
    auto const slowed = random() % 8 == 0 ? 2 : 1;
    contest.record(*choice, MiB, Nanoseconds(MiB / rates[choice->threads] * noise(random) * slowed));
  }
  return contest.leader().threads;
}

TEST(Contests, TheFastestWinsThroughNoise) {
  std::mt19937 random(5);
  int right = 0;
  for (int i = 0; i < 200; ++i) right += winner_among({40, 30, 44, 6, 41}, random) == 2 ? 1 : 0;
  EXPECT_GE(right, 180);
}

}  // namespace
}  // namespace ferry::test
