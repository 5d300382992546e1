#include <ferry/run.hpp>
#include <ferry/suites.hpp>

#include "measure/runner/runner.hpp"
#include "suites/patterns.hpp"
#include "suites/sweeps/sweeper.hpp"
#include "support/every_device.hpp"
#include "support/fake_device.hpp"

static bool runtime_leaks = false;
extern "C" int __lsan_is_turned_off() { return runtime_leaks ? 1 : 0; }  // NOLINT(bugprone-reserved-identifier)

namespace ferry::test {
namespace {

constexpr Sampling twice{.iterations = 2, .warmup_iterations = 0};

class Cases : public OnDevice {
 protected:
  std::vector<Result> run(Selection const& selection) {
    return ferry::run(suites::everything(), device, selection, twice);
  }

  /// Where the device lacks the feature, a skip for that reason.
  Matcher<Result> verified_with(Feature feature) {
    auto const reason = device->lacks(feature);
    return reason ? Matcher<Result>(Ended(Status::skipped, *reason)) : IsVerified();
  }
};
ON_EVERY_DEVICE(Cases);

TEST_P(Cases, HostCopiesAreRightByEachMethod) {
  Selection selection{{"*aligned"}, {{"size", "1,4099"}, {"memory", "pinned,registered"}, {"depth", "1,3"}}};
  EXPECT_THAT(run(selection), AllOf(SizeIs(32), Each(IsVerified())));
  selection.axes["method"] = "kernel";
  EXPECT_THAT(run(selection), Each(verified_with(Feature::host_kernels)));
  selection.axes["method"] = "map";
  EXPECT_THAT(run(selection), Each(verified_with(Feature::mapping)));
  EXPECT_THAT(run({{"*aligned"}, {{"method", "driver,tuned"}, {"depth", "2"}}}), Each(IsVerified()));
}

TEST_P(Cases, AKernelNeverStandsInForPageableMemory) {
  EXPECT_THAT(run({{"upload:aligned"}, {{"method", "kernel"}}}), ElementsAre(Ended(Status::skipped, "pageable")));
}

TEST_P(Cases, DeviceCopiesAreRightAtAnyOffsets) {
  EXPECT_THAT(
      run({{"device:copy"},
           {{"size", "10007"}, {"offset", "0,5"}, {"target-offset", "0,3"}, {"method", "driver,kernel,tuned"}}}),
      AllOf(SizeIs(12), Each(IsVerified())));
}

TEST_P(Cases, TextureCopiesAreRightWhereTheBlockDoesNotDivide) {
  runtime_leaks = true;  // PoCL 3.1 does, for each 1D buffer image
  Selection selection{{"texture:copy"},
                      {{"elements", "1,4099"}, {"offset", "0,3,1025"}, {"block", "24"}, {"method", "global"}}};
  EXPECT_THAT(run(selection), Each(IsVerified()));
  selection.axes["method"] = "texture,texture-wide";
  EXPECT_THAT(run(selection), Each(verified_with(Feature::textures)));
}

TEST_P(Cases, SharedLoadsAreRightWithAPartTile) {
  Selection selection{{"shared:load"}, {{"size", "7,1000,10007"}, {"block", "1,24"}}};
  EXPECT_THAT(run(selection), Each(IsVerified()));
  selection.axes["method"] = "async";
  EXPECT_THAT(run(selection), Each(verified_with(Feature::async_shared)));
}

TEST_P(Cases, ABlockThatTheDeviceRefusesIsASkip) {
  EXPECT_THAT(run({{"shared:load"}, {{"size", "4096"}, {"block", "1Mi"}}}),
              ElementsAre(Ended(Status::skipped, "limit")));
}

TEST_P(Cases, RectanglesAndBatchesAreRight) {
  EXPECT_THAT(run({{"*:rect", "*:batch"},
                   {{"rows", "33"},
                    {"row-bytes", "7"},
                    {"pitch", "7,50"},
                    {"size", "3,1000"},
                    {"count", "70"},
                    {"memory", "pageable,pinned"},
                    {"method", "driver,tuned"}}}),
              AllOf(SizeIs(32), Each(IsVerified())));
}

TEST_P(Cases, NoClockGivesARateBeyondAnyMemorys) {
  auto const results = run({{"device:copy"}, {{"size", "1MiB"}}});
  EXPECT_LT(results.at(0).gb_per_s().value(), 100'000);
}

TEST_P(Cases, LatenciesHaveNoRate) {
  auto const results = run({{"latency:*"}, {{"size", "10000"}}});
  EXPECT_THAT(results, ElementsAre(IsVerified(), IsVerified(), verified_with(Feature::host_kernels)));
  EXPECT_THAT(results, Each(Field(&Result::bytes, std::nullopt)));
}

TEST_P(Cases, MemoryStreamsAreRightAtAwkwardSizesAndStrides) {
  EXPECT_THAT(run({{"memory:*"}, {{"size", "800,10007"}, {"stride", "1,3"}}}), AllOf(SizeIs(12), Each(IsVerified())));
}

TEST_P(Cases, AStrideCountsOnlyTheBytesThatAreUsed) {
  auto const results = run({{"memory:read"}, {{"size", "4096"}, {"stride", "1,8,2048"}}});
  EXPECT_THAT(results, ElementsAre(Field(&Result::bytes, 4096), Field(&Result::bytes, 512),
                                   Ended(Status::skipped, "at least 8192 bytes")));
}

TEST_P(Cases, MultiplyAddsAreRightInEachType) {
  auto const results = run({{"compute:fma"}});
  EXPECT_THAT(results,
              ElementsAre(verified_with(Feature::fp16), IsVerified(), verified_with(Feature::fp64), IsVerified()));
  EXPECT_EQ(results.at(1).bytes, std::nullopt);
  EXPECT_GT(results.at(1).gop_per_s(), 0);
}

TEST_P(Cases, MixedWorkHasTheIntensityAskedFor) {
  auto const results =
      run({{"compute:mixed"}, {{"size", "5120"}, {"intensity", "11"}, {"memory", "device,pinned,pageable"}}});
  EXPECT_THAT(results, AllOf(SizeIs(3), Each(IsVerified()), Each(Field(&Result::bytes, 5120)),
                             Each(Field(&Result::operations, 11 * 5120))));
}

TEST_P(Cases, TheUsualBlockRunsOnEveryDevice) {
  EXPECT_THAT(
      run({{"shared:load", "texture:copy"}, {{"size", "9000"}, {"elements", "999"}, {"method", "global,plain"}}}),
      Contains(IsVerified()).Times(2));
}

TEST_P(Cases, DuplexGivesEachDirectionAndTheirSum) {
  for (auto const& result : run({{"duplex:both"}, {{"size", "100000"}}})) {
    EXPECT_THAT(result, IsVerified());
    EXPECT_EQ(result.bytes, 200'000);
    EXPECT_THAT(result.parts, ElementsAre(Field(&Part::name, "upload"), Field(&Part::name, "download")));
    EXPECT_TRUE(result.metrics.contains("overlap"));
  }
}

TEST_P(Cases, ADeviceCanBeItsOwnPeer) {
  auto const group = suites::everything();
  auto points = expand(group, {{"peer:*"}, {{"size", "10007"}, {"method", "driver,kernel"}, {"access", "read,write"}}});
  for (auto& point : points) point.devices = {device, device};
  Heartbeat heartbeat;
  EXPECT_THAT(Runner(twice, heartbeat).run({points}), AllOf(SizeIs(21), Each(IsVerified())));
}

TEST_P(Cases, TheHostCopiesEveryByteWithAnyThreads) {
  EXPECT_THAT(run({{"host:copy"}, {{"size", "1,4097,3000001"}, {"threads", "1,3"}}}),
              AllOf(SizeIs(6), Each(IsVerified())));
}

TEST_P(Cases, ASweepFindsOneWrongByteAnywhere) {
  constexpr std::uint64_t size = std::uint64_t{7} * 16384;
  auto const queue = device->make_queue();
  auto const buffer = device->allocate(MemoryKind::device, size);
  suites::Sweeper sweeper(*device, *queue, size);
  suites::Pattern const pattern{suites::Pattern::Kind::by_address, 7};
  for (std::uint64_t const place : {std::uint64_t{0}, size / 2 + 3, size - 1}) {
    sweeper.sweep({buffer.view()}, {}, pattern);
    sweeper.sweep({buffer.view()}, pattern, {});
    EXPECT_FALSE(sweeper.await());
    auto const byte = buffer.view().slice(place, 1);
    queue->fill(byte, suites::download<std::byte>(*queue, byte).at(0) ^ std::byte{1});
    sweeper.sweep({buffer.view()}, pattern, {}, suites::Way::down);
    EXPECT_THAT(sweeper.await(), Optional(Property(&suites::WrongWord::address, place)));
  }
}

TEST(Shapes, ImpossibleOnesAreSkippedWithTheCause) {
  auto const run = [](Selection const& selection) {
    return run_fake(suites::everything(), {std::make_shared<FakeDevice>()}, selection, twice).at(0);
  };
  EXPECT_THAT(run({{"upload:rect"}, {{"pitch", "100"}}}), Ended(Status::skipped, "below the row"));
  EXPECT_THAT(run({{"upload:rect"}, {{"rows", "1T"}, {"pitch", "1T"}}}), Ended(Status::skipped, "beyond any memory"));
  EXPECT_THAT(run({{"upload:batch"}, {{"size", "1024T"}, {"count", "1e6"}}}), Ended(Status::skipped, "beyond any"));
  EXPECT_THAT(run({{"peer:copy"}}), Ended(Status::skipped, "two devices"));
}

TEST(SeveralDevices, PeersMakeAMatrixAndAllMakesALaneEach) {
  auto const first = std::make_shared<FakeDevice>();
  std::vector const devices{first, std::make_shared<FakeDevice>("fake:1", first->time),
                            std::make_shared<FakeDevice>("fake:2", first->time)};
  auto const pairs = run_fake(suites::everything(), devices, {{"peer:copy"}, {{"size", "1000"}}}, twice);
  std::set<std::string> seen;
  for (auto const& result : pairs) {
    EXPECT_THAT(result, IsVerified());
    EXPECT_EQ(result.metrics.at("direct"), 1);
    seen.insert(result.device + result.peer);
  }
  EXPECT_THAT(pairs, SizeIs(12));
  EXPECT_THAT(seen, SizeIs(6));

  auto const all = run_fake(suites::everything(), devices, {{"all:upload"}, {{"size", "1000"}}}, twice).at(0);
  EXPECT_EQ(all.bytes, 3000);
  EXPECT_THAT(all.parts, AllOf(SizeIs(3), Each(Field(&Part::alone_gb_per_s, 1000 / 1100.0))));
  // The fakes share one clock, as devices that share a link take turns.
  EXPECT_EQ(all.metrics.at("overlap"), 0);
}

}  // namespace
}  // namespace ferry::test
