// What a case can count on, and what becomes of its trouble.

#include <thread>

#include "base/limits.hpp"
#include "measure/running.hpp"

namespace ferry::test {
namespace {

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
    int pending_when_freed = -1;
    auto const fail = [&](Queue& queue) {
      std::ignore = queue.mark();
      throw Error("made up");
    };
    auto const result = run([&](Trial& trial) {
      Scope const memory(nullptr, [&](void*) { pending_when_freed = device->pending; });
      if (in_reset) trial.before_each(fail);
      trial.measure({}, fail);
    });
    EXPECT_THAT(result, Ended(Status::failed, "made up"));
    EXPECT_EQ(pending_when_freed, 0) << in_reset;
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
  EXPECT_THAT(run().at(0).warnings, Contains(HasSubstr("no memory or kernel for a faster way")));
}

TEST_F(Running, TheResultStatesTheRealOffset) {
  axes = {{"offset", "4,4100"}, {"memory", "pinned"}};
  EXPECT_THAT(run("upload:misaligned"), Each(Field(&Result::metrics, Contains(Pair("page_offset", 4)))));
}

TEST_F(Running, ACaseThatMisusesTheTrialFailsWithTheCause) {
  EXPECT_THAT(run([](Trial&) {}), Ended(Status::failed, "never called measure"));
  EXPECT_THAT(run([](Trial& trial) { std::ignore = trial.number("n"); }), Ended(Status::failed, "no axis 'n'"));
  EXPECT_THAT(run([](Trial& trial) { trial.expect([] {}); }), Ended(Status::failed, "measure before"));
}

int make_one() { return 1; }
int make_two() { return 2; }
int make_five() noexcept { return 5; }
int make_six() noexcept { return 6; }

struct Constant {
  int const value;
  int operator()() const { return value; }
};

TEST_F(Running, CallablesOfOneTypeEachKeepTheirOwn) {
  auto const result = run([](Trial& trial) {
    std::vector<int> kept;
    for (auto* const make : {make_one, make_two}) {
      kept.push_back(trial.keep(make));
      kept.push_back(trial.keep(std::function(make)));
      kept.push_back(trial.keep(std::ref(*make)));
    }
    kept.push_back(trial.keep(std::bind_front(std::negate<>(), 3)));
    kept.push_back(trial.keep(std::bind_front(std::negate<>(), 4)));
    for (auto* const make : {make_five, make_six}) kept.push_back(trial.keep(std::function<int()>(make)));
    kept.push_back(trial.keep(Constant{7}));
    kept.push_back(trial.keep(Constant{8}));
    EXPECT_THAT(kept, ElementsAre(1, 1, 1, 2, 2, 2, -3, -4, 5, 6, 7, 8));
    trial.measure({}, [](Queue&) {});
  });
  EXPECT_EQ(result.status, Status::ok);
}

TEST_F(Running, OneLambdaOrFunctionKeepsOneObjectWhereverItIsNamed) {
  int calls = 0;
  auto const result = run([&](Trial& trial) {
    auto const make = [&] { return ++calls; };
    auto const* const of_lambda = &trial.keep(make);
    auto const* const of_function = &trial.keep(make_one);
    EXPECT_EQ(&trial.keep(make), of_lambda);
    EXPECT_EQ(&trial.keep(&make_one), of_function);
    trial.measure({}, [](Queue&) {});
  });
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_EQ(calls, 1);
}

TEST_F(Running, ACaseThatThrowsAnythingFailsWithWhatItThrew) {
  // NOLINTBEGIN(misc-throw-by-value-catch-by-reference)
  EXPECT_THAT(run([](Trial&) { throw "no luck"; }), Ended(Status::failed, "no luck"));
  EXPECT_THAT(run([](Trial&) { throw std::string("none at all"); }), Ended(Status::failed, "none at all"));
  Lane const failing{.operation = [](Queue&) { throw 7; }};
  // NOLINTEND(misc-throw-by-value-catch-by-reference)
  Lane const idle{.operation = [](Queue&) {}};
  EXPECT_THAT(run([&](Trial& trial) { trial.measure({idle, failing}); }), Ended(Status::failed, "type 'int'"));
}

TEST_F(Running, ACaseMayEndItsThread) {
  bool returned = false;
  std::jthread([&] {
    run([](Trial&) { pthread_exit(nullptr); });
    returned = true;
  }).join();
  EXPECT_FALSE(returned);
}

TEST_F(Running, ALaneThatFailsBeforeItsStartDoesNotHoldUpTheOthers) {
  auto const failing_behind_a_gate = [&, caller = std::this_thread::get_id()](Queue&) {
    if (device->holds != 0 && std::this_thread::get_id() != caller) throw Error("made up");
  };
  Work const gated{.depth = 2, .never_blocks = true};
  Lane const lane{.work = gated, .operation = failing_behind_a_gate};
  EXPECT_THAT(run([&](Trial& trial) { trial.measure({lane, lane}); }), Ended(Status::failed, "made up"));
}

TEST_F(Running, WorkThatIsQueuedWhenACaseGivesUpEndsBeforeItsMemoryIsReused) {
  auto const result = run([](Trial& trial) {
    trial.queue().fill(trial.scratch(MemoryKind::device, size), {});
    throw Unsupported("made up");
  });
  EXPECT_THAT(result, Ended(Status::skipped, "made up"));
  EXPECT_EQ(device->pending, 0);
}

TEST_F(Running, SeedsDifferBetweenCallsAndAreTheSameInEveryRun) {
  auto const seeds_of_a_run = [&] {
    std::set<std::uint64_t> seeds;
    run([&](Trial& trial) {
      seeds.insert({trial.next_seed(), trial.next_seed()});
      trial.measure({}, [](Queue&) {});
    });
    return seeds;
  };
  auto const first = seeds_of_a_run();
  EXPECT_THAT(first, SizeIs(20));
  EXPECT_EQ(seeds_of_a_run(), first);
  sampling.seed = 2;
  EXPECT_NE(seeds_of_a_run(), first);
}

}  // namespace
}  // namespace ferry::test
