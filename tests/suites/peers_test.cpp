#include <ferry/suites.hpp>

#include "support/fake_device.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

class ThreePeers : public Test {
 protected:
  ThreePeers() {
    for (auto const& device : devices) device->facts.backend = "fake";
  }

  std::vector<Result> run(std::string const& name, std::map<std::string, std::string> axes = {}) {
    axes["size"] = "1000";
    return run_fake(suites::everything(), devices, {{name}, axes}, {.iterations = 2, .warmup_iterations = 0});
  }

  /// Each lane's name, and the device that moves its data.
  static std::vector<std::string> lanes_in(Result const& result) {
    std::vector<std::string> lanes;
    lanes.reserve(result.parts.size());
    for (auto const& part : result.parts) lanes.push_back(part.name + " by " + part.device);
    return lanes;
  }

  FakeDevice::Time time = std::make_shared<std::atomic<std::int64_t>>();
  std::vector<std::shared_ptr<FakeDevice>> devices{std::make_shared<FakeDevice>("a", time),
                                                   std::make_shared<FakeDevice>("b", time),
                                                   std::make_shared<FakeDevice>("c", time)};
};

TEST_F(ThreePeers, TheReceiverReadsAndTheSenderWrites) {
  auto const out = run("peer:one-to-all", {{"access", "read,write"}});
  ASSERT_THAT(out, AllOf(SizeIs(6), Each(IsVerified()), Each(Field(&Result::bytes, 2000))));
  EXPECT_THAT(lanes_in(out[0]), ElementsAre("to b by b", "to c by c"));
  EXPECT_THAT(lanes_in(out[1]), ElementsAre("to b by a", "to c by a"));

  auto const in = run("peer:all-to-one", {{"access", "read,write"}});
  ASSERT_THAT(in, AllOf(SizeIs(6), Each(IsVerified())));
  EXPECT_THAT(lanes_in(in[4]), ElementsAre("from a by c", "from b by c"));
  EXPECT_THAT(lanes_in(in[5]), ElementsAre("from a by a", "from b by b"));
}

TEST_F(ThreePeers, AnExchangeHasEveryPairBothWays) {
  auto const results = run("peer:exchange", {{"method", "kernel"}});
  ASSERT_THAT(results, ElementsAre(IsVerified()));
  EXPECT_THAT(lanes_in(results[0]),
              UnorderedElementsAre("a>b by b", "b>a by a", "a>c by c", "c>a by a", "b>c by c", "c>b by b"));
}

TEST_F(ThreePeers, TheNewAxesChangeNoResultThatLeavesThemAlone) {
  EXPECT_EQ(run("peer:copy").at(0).axes, (Axes{{"size", 1000U}, {"direction", "one-way"}}));
}

TEST_F(ThreePeers, OneShortCopyAmongManyFails) {
  devices[2]->tamper = [](View& source, View& target) {
    if (source.on_host() || target.on_host() || source.size != 1000) return;
    source.size = target.size = 999;
  };
  EXPECT_THAT(run("peer:exchange"), ElementsAre(Ended(Status::failed, "byte 999")));
}

}  // namespace
}  // namespace ferry::test
