// Wrong data never passes.

#include "measure/running.hpp"

namespace ferry::test {
namespace {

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

TEST_F(Running, DataThatIsWrittenPastTheCacheIsRight) {
  axes = {{"size", "17000001"}};
  sampling.iterations = 1;
  EXPECT_THAT(run("*:misaligned"), ElementsAre(IsVerified(), IsVerified()));
}

TEST_F(Running, OneUncheckedRepetitionLeavesTheResultUnverified) {
  auto const result = run([&](Trial& trial) {
    trial.measure({}, [](Queue&) {});
    if (++copies != 2) trial.expect([] {});
  });
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_FALSE(result.verified);
}

}  // namespace
}  // namespace ferry::test
