#include <ferry/suites.hpp>

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "results/statistics.hpp"
#include "support/fake_device.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

/// No copy of the runner's own has this size.
constexpr std::uint64_t size = 1000;

class Running : public Test {
 protected:
  std::vector<Result> run(std::string const& cases = "upload:aligned") {
    axes.try_emplace("size", std::to_string(size));
    return run_fake(suites::everything(), {device}, {{cases}, axes}, sampling);
  }
  Result run(std::function<void(Trial&)> const& test) {
    return run_fake({.cases = {{"own", test}}}, {device}, {}, sampling).at(0);
  }

  /// Applies to the case's own copies, which it counts from 1.
  void tamper(std::function<void(View&, View&, int)> const& change) {
    copies = 0;
    device->tamper = [this, change](View& source, View& target) {
      if (source.size == size) change(source, target, ++copies);
    };
  }
  void set_costs(std::function<std::int64_t(int)> const& cost) {
    device->cost = [cost, n = 0](View source, View target) mutable {
      return source.size == size && !target.on_host() ? cost(n++) : 12'345;
    };
  }

  std::shared_ptr<FakeDevice> device = std::make_shared<FakeDevice>();
  std::map<std::string, std::string> axes;
  Sampling sampling{.iterations = 10, .warmup_iterations = 0};
  int copies = 0;
};

TEST_F(Running, GivesExactStatisticsOfExactlyTheAskedSamples) {
  sampling = {.iterations = 101, .warmup_iterations = 0, .keep_samples = true};
  set_costs([](int n) { return 100 + n; });
  auto const result = run().at(0);
  auto const times = result.time.value();
  EXPECT_THAT(result, IsVerified());
  EXPECT_EQ(result.samples, 101);
  EXPECT_THAT(result.raw_samples, SizeIs(101));
  EXPECT_THAT((std::array{times.min.count(), times.p25.count(), times.p50.count(), times.p90.count(), times.max.count(),
                          times.mean.count()}),
              ElementsAre(100, 125, 150, 190, 200, 150));
  EXPECT_EQ(result.gb_per_s(), 1000 / 150.0);
  EXPECT_EQ(times.interval, (Interval<Nanoseconds>{Nanoseconds(115.5), Nanoseconds(185.5)}));
}

TEST_F(Running, WarmUpsAreAnExactTotalOutsideTheFigures) {
  sampling = {.iterations = 1, .warmup_iterations = 7};
  set_costs([](int n) { return n < 7 ? 9999 : 10; });
  auto const result = run().at(0);
  EXPECT_EQ(result.time.value().max.count(), 10);
  EXPECT_EQ(result.time.value().interval, std::nullopt);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("too few repetitions")));
}

TEST_F(Running, ARunThatPreparesIsNoSampleEvenWithoutWarmUps) {
  auto const result = run([&](Trial& trial) {
    trial.measure({.prepares = true}, [&](Queue&) { *device->time += copies++ == 0 ? 9999 : 10; });
  });
  EXPECT_EQ(result.time.value().max.count(), 10);
  EXPECT_EQ(copies, 11);
}

TEST_F(Running, ALanesTimeAloneIsWarmToo) {
  // The first run of each lane after any other lane's is slow.
  std::atomic<int> last = 0;
  auto const lane = [&](int id) {
    return Lane{.work = {.bytes = 100},
                .operation = [&, id](Queue&) { *device->time += last.exchange(id) == id ? 100 : 900; }};
  };
  EXPECT_THAT(run([&](Trial& trial) {
                trial.measure({lane(1), lane(2)});
              }).parts,
              AllOf(SizeIs(2), Each(Field(&Part::alone_gb_per_s, 1.0))));
}

TEST_F(Running, AdaptiveSamplingStopsAtThePrecisionOrElseTheTime) {
  sampling = {};
  set_costs([](int) { return 1'000'000; });
  EXPECT_THAT(run().at(0).repetitions, SizeIs(10));

  set_costs([](int n) { return 1'000'000 + 5000 * n; });
  auto const drifting = run().at(0);
  EXPECT_GT(drifting.repetitions.size(), 15);
  EXPECT_NEAR(drifting.time.value().mean.count() * static_cast<double>(drifting.samples), 0.5e9, 0.05e9);
}

TEST_F(Running, RepetitionsOfOneSizeAreInterleaved) {
  std::string order;
  tamper([&](View& source, View&, int) { order += source.on_host() ? 'u' : 'd'; });
  sampling = {.iterations = 3, .warmup_iterations = 0, .check = Check::none};
  run("*:aligned");
  EXPECT_EQ(order, "ududud");
}

TEST_F(Running, OffsetsBeyondTheAlignedCopysBatchGetNoVerdict) {
  axes["offset"] = "1..45";
  auto const results = run("upload:*");
  EXPECT_NE(time_ratio(results.at(0), results.at(39)).interval, std::nullopt);
  EXPECT_EQ(time_ratio(results.at(0), results.at(40)).interval, std::nullopt);
  EXPECT_NE(time_ratio(results.at(40), results.at(45)).interval, std::nullopt);
}

TEST_F(Running, ASampleOfSeveralCopiesIsDividedAndOnlyPinnedOnesAreGated) {
  axes = {{"depth", "4"}};
  EXPECT_EQ(run().at(0).time.value().p50.count(), 1100);
  EXPECT_EQ(device->holds, 0);
  EXPECT_THAT(run().at(0).warnings, Contains(HasSubstr("submission is timed too")));
  axes["memory"] = "pinned";
  EXPECT_EQ(run().at(0).bytes, size);
  EXPECT_EQ(device->holds, 9) << "all but the first, which may load a kernel";
}

TEST_F(Running, CatchesADroppedShortOverrunningOrShiftedCopy) {
  for (std::string const name : {"upload:misaligned", "download:misaligned"}) {
    // The checks' own downloads have the same size, and must go through.
    auto const spoil = [&](std::function<void(View&, View&)> const& change) {
      tamper([&](View& source, View& target, int) {
        if ((source.on_host() ? source : target).offset % 4096 == 4) change(source, target);
      });
      return run(name).at(0);
    };
    EXPECT_THAT(spoil([](View& from, View&) { from.size = 0; }), Ended(Status::failed, "byte 0 of 1000"));
    EXPECT_THAT(spoil([](View& from, View&) { --from.size; }), Ended(Status::failed, "byte 999 of 1000"));
    EXPECT_THAT(spoil([](View& from, View&) { ++from.size; }), Ended(Status::failed, "past the end"));
    EXPECT_THAT(spoil([](View& from, View& to) { --from.offset, --to.offset, ++from.size; }),
                Ended(Status::failed, "byte -1"));
    EXPECT_THAT(spoil([](View& from, View& to) { std::swap(from, to); }), Ended(Status::failed, "wrong data"));
  }
}

TEST_F(Running, AnEarlierSampleCannotHideADroppedLastOne) {
  sampling.iterations = 20;
  tamper([](View& source, View&, int n) { source.size = n == 2 ? 0 : size; });
  EXPECT_THAT(run("download:aligned").at(0), Ended(Status::failed, "never written"));
}

TEST_F(Running, CheckEveryCatchesAnySampleAndNoCheckNone) {
  sampling.iterations = 30;
  auto const dropping_first = [&](Check check) {
    sampling.check = check;
    tamper([](View& source, View&, int n) { source.size = n == 1 ? 0 : size; });
    return run("download:aligned").at(0);
  };
  EXPECT_THAT(dropping_first(Check::last_of_repetition), IsVerified());
  EXPECT_THAT(dropping_first(Check::every_sample), Ended(Status::failed, "byte 0"));
  EXPECT_THAT(dropping_first(Check::none), AllOf(Field(&Result::status, Status::ok), Field(&Result::verified, false)));
  EXPECT_EQ(copies, 30);
}

TEST_F(Running, CheckEveryCatchesALaneThatWasWrongOnlyAlone) {
  sampling.check = Check::every_sample;
  auto const dropped = std::make_shared<std::atomic<bool>>();
  device->tamper = [=](View& source, View&) {
    if (source.size == size && !dropped->exchange(true)) source.size = 0;
  };
  EXPECT_THAT(run("duplex:both"), ElementsAre(Ended(Status::failed, "byte 0"), Field(&Result::samples, 10)));
}

TEST_F(Running, ADriverErrorFailsOneCaseAndALostDeviceSkipsTheRest) {
  bool fatal = false;
  tamper([&](View& source, View&, int) {
    if (!source.on_host()) return;
    device->lost = fatal;
    throw DriverError("copy", 1, "injected");
  });
  EXPECT_THAT(run("*:aligned"), ElementsAre(Ended(Status::failed, "injected"), IsVerified()));
  fatal = true;
  EXPECT_THAT(run("*:aligned"), ElementsAre(Ended(Status::failed, "injected"), Ended(Status::skipped, "was lost")));
}

TEST_F(Running, QueuedWorkEndsBeforeAnErrorFreesTheCasesOwnMemory) {
  for (bool const in_reset : {false, true}) {
    int when_freed = 0;
    auto const fail = [&](Queue&) {
      device->finishes = 0;
      throw Error("made up");
    };
    auto const result = run([&](Trial& trial) {
      Scope const memory(nullptr, [&](void*) { when_freed = device->finishes; });
      if (in_reset) trial.before_each(fail);
      trial.measure({}, fail);
    });
    EXPECT_THAT(result, Ended(Status::failed, "made up"));
    EXPECT_GT(when_freed, 0) << in_reset;
  }
}

TEST_F(Running, WhatIsKeptServesOneResultUnlessItIsForTheRun) {
  std::vector<std::uint64_t> for_result;
  std::vector<std::uint64_t> for_run;
  auto const test = [&](Trial& trial) {
    auto const tile = trial.number("tile");
    EXPECT_EQ(trial.keep([&] { return for_result.emplace_back(tile); }), tile);
    trial.keep([&] { return for_run.emplace_back(tile); }, Trial::Lifetime::run);
    trial.measure({}, [](Queue&) {});
  };
  run_fake({.cases = {{"own", test, {Axis::count("tile", "8,16")}}}}, {device}, {}, sampling);
  EXPECT_THAT(for_result, ElementsAre(8, 16));
  EXPECT_THAT(for_run, ElementsAre(8));
}

TEST_F(Running, MemoryThatCannotBeHadIsASkip) {
  device->exhausted = {MemoryKind::pinned};
  axes = {{"size", "1000,1TiB"}, {"memory", "pageable,pinned"}};
  EXPECT_THAT(run(), ElementsAre(IsVerified(), Ended(Status::skipped, "no pinned"), Ended(Status::skipped, "largest"),
                                 Ended(Status::skipped, "largest")));
}

TEST_F(Running, ATunedResultSaysThatItFellBack) {
  if (usable_cpus() == 1) GTEST_SKIP() << "one CPU never stages";
  device->exhausted = {MemoryKind::pinned};
  axes = {{"size", "8MiB"}, {"method", "tuned"}};
  sampling.iterations = 1;
  EXPECT_THAT(run().at(0).warnings, Contains(HasSubstr("no memory for staging")));
}

TEST_F(Running, ImpossibleTimestampsAreASkipOrTheHostClock) {
  for (double const rate : {0.0, 1000.0}) {
    device->timestamp_rate = rate;
    sampling.clock = Clock::device;
    EXPECT_THAT(run("device:copy").at(0), Ended(Status::skipped, "can't be true"));
    sampling.clock.reset();
    auto const result = run("device:copy").at(0);
    EXPECT_EQ(result.clock, Clock::host);
    EXPECT_THAT(result.warnings, Contains(HasSubstr("timed on the host")));
  }
}

TEST_F(Running, ACopyInsideTheDeviceGivesTrafficAndMindsTheCache) {
  device->facts.memory_gb_per_s = 40;
  device->facts.cache_bytes = 2 * size;
  set_costs([](int) { return 100; });
  auto const result = run("device:copy").at(0);
  EXPECT_THAT(result.metrics, IsSupersetOf({Pair("traffic_gb_per_s", 20.0), Pair("share_of_peak", 0.5)}));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("cache")));
  device->facts.cache_bytes = 2 * size - 1;
  EXPECT_THAT(run("device:copy").at(0).warnings, IsEmpty());
}

TEST_F(Running, DataThatIsWrittenPastTheCacheIsRight) {
  axes = {{"size", "17000001"}};
  sampling.iterations = 1;
  EXPECT_THAT(run("*:misaligned"), ElementsAre(IsVerified(), IsVerified()));
}

TEST_F(Running, TheResultStatesTheRealOffset) {
  axes = {{"offset", "4,4100"}, {"memory", "pinned"}};
  EXPECT_THAT(run("upload:misaligned"), Each(Field(&Result::metrics, Contains(Pair("page_offset", 4)))));
}

TEST_F(Running, ResetsAndFlushesLieOutsideTheTiming) {
  sampling.iterations = 2;
  int resets = 0;
  auto const result = run([&](Trial& trial) {
    trial.flush_cache();
    trial.before_each([&](Queue&) { ++resets, *device->time += 999; });
    trial.measure({}, [&](Queue&) { *device->time += 5; });
  });
  EXPECT_EQ(resets, 2);
  EXPECT_GT(*device->time, 128 * MiB / 10);
  EXPECT_EQ(result.time.value().max.count(), 5);
  EXPECT_FALSE(result.verified);
}

TEST_F(Running, ACaseThatMisusesTheTrialFailsWithTheCause) {
  EXPECT_THAT(run([](Trial&) {}), Ended(Status::failed, "never called measure"));
  EXPECT_THAT(run([](Trial& trial) { std::ignore = trial.number("n"); }), Ended(Status::failed, "no axis 'n'"));
  EXPECT_THAT(run([](Trial& trial) { trial.expect([] {}); }), Ended(Status::failed, "measure before"));
}

}  // namespace
}  // namespace ferry::test
