#include <ferry/array.hpp>
#include <ferry/cost.hpp>

#include "support/every_device.hpp"
#include "support/fake_device.hpp"
#include "support/reports.hpp"

namespace ferry::test {
namespace {

TEST(CostModel, FollowsTheMeasuredCurveAndThenItsRate) {
  auto const point = [](std::uint64_t size) {
    return measured("upload:aligned", static_cast<double>(size) / (5000 + static_cast<double>(size) / 20), size);
  };
  auto const model = CostModel::from(report_of({point(1000), point(100'000), point(10'000'000)}));
  EXPECT_NEAR(model.predict(Direction::upload, 40'000).count(), 7000, 1e-3);
  EXPECT_NEAR(model.predict(Direction::upload, 2'000'000'000).count(), 100'005'000, 1);
  EXPECT_NEAR(model.predict(Direction::upload, 1).count(), 5050, 1e-3);
  EXPECT_THAT([&] { return model.predict(Direction::download, 1); }, Refuses<Unsupported>("no download"));
  EXPECT_THAT([&] { CostModel::from(report_of({point(1000)})); }, Refuses("two sizes"));
}

/// Copies 100 floats, of which the fake may spoil one, and then runs `check`.
Result copy_floats(std::function<void(Array<float> const& in, Array<float> const& out)> const& check, float error,
                   Check checking = Check::last_of_repetition) {
  auto const test = [&](Trial& trial) {
    auto const in = Array<float>::random(trial, 100, 1, 2);
    auto const out = Array<float>::output(trial, 100);
    trial.measure({.bytes = 400}, [&](Queue& queue) {
      queue.copy(in.device(), out.device());
      queue.finish();
      reinterpret_cast<float*>(address(out.device()))[37] += error;
    });
    check(in, out);
  };
  return run_fake({.cases = {{"floats", test}}}, {std::make_shared<FakeDevice>()}, {},
                  {.iterations = 1, .check = checking})
      .at(0);
}

TEST(Array, ChecksNameTheFirstWrongElement) {
  auto const exact = [](auto const& in, auto const& out) { out.expect_equal([&](auto i) { return in[i]; }); };
  auto const near = [](auto const& in, auto const& out) { out.expect_near([&](auto i) { return in[i]; }, {1e-3}); };
  EXPECT_THAT(copy_floats(exact, 0), IsVerified());
  EXPECT_THAT(copy_floats(exact, 1e-4F), Ended(Status::failed, "element 37 of 100"));
  EXPECT_THAT(copy_floats(near, 1e-4F), IsVerified());
  EXPECT_THAT(copy_floats(near, 0.1F), Ended(Status::failed, "element 37"));
  EXPECT_THAT(copy_floats(near, NAN), Ended(Status::failed, "found nan"));
  auto const unwritten = [](Trial& trial) {
    auto const out = Array<int>::output(trial, 3);
    trial.measure({}, [](Queue&) {});
    out.expect_equal([](auto) { return 0; });
  };
  EXPECT_THAT(run_fake({.cases = {{"idle", unwritten}}}, {std::make_shared<FakeDevice>()}, {}, {.iterations = 1}),
              ElementsAre(Ended(Status::failed, "found -1 (never written?)")));
  EXPECT_THAT(copy_floats(exact, 1, Check::none), AllOf(Field(&Result::status, Status::ok), Not(IsVerified())));
  EXPECT_THAT(copy_floats([](auto const&, auto const&) {}, 0), Not(IsVerified()));
}

using Costs = OnDevice;
ON_EVERY_DEVICE(Costs);

TEST_P(Costs, AMeasuredCopyHasASpreadAroundItsTypicalTime) {
  auto const [upload, download] = measure_copy(device, 4096);
  EXPECT_THAT(upload.typical, AllOf(Ge(upload.spread.low), Le(upload.spread.high)));
  EXPECT_THAT(download.typical, AllOf(Ge(download.spread.low), Le(download.spread.high)));
  EXPECT_THAT([&] { measure_copy(device, 0); }, Refuses("no bytes"));
  EXPECT_THROW(measure_copy(device, std::uint64_t{1} << 50U), OutOfMemory);
}

}  // namespace
}  // namespace ferry::test
