#include "measure/plan/plan.hpp"

#include <ferry/suites.hpp>

#include "measure/plan/axis.hpp"
#include "measure/plan/digit_groups.hpp"
#include "results/query.hpp"
#include "support/fake_device.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

std::vector<std::uint64_t> numbers(std::string const& text, Axis const& axis = Axis::bytes("size", "1")) {
  std::vector<std::uint64_t> values;
  for (auto const& value : parse_values(axis, text)) values.push_back(std::get<std::uint64_t>(value));
  return values;
}

TEST(Axes, SizesTakeUnitsInAnyCase) {
  EXPECT_THAT(numbers("4096,8KiB,1.5MB,64m,2g,1kb,3 mib,1.1MB"),
              ElementsAre(4096, 8192, 1'500'000, 64 * MiB, 2 * GiB, 1000, 3 * MiB, 1'100'000));
}

TEST(Axes, RangesTakeTheirNaturalStepOrAGivenOne) {
  EXPECT_THAT(numbers("1k..5k"), ElementsAre(1024, 2048, 4096));
  EXPECT_THAT(numbers("0..3", Axis::offset("offset", "0")), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(numbers("10..30:+10,20,1..100:x10"), ElementsAre(10, 20, 30, 1, 100));
}

TEST(Axes, BadValuesNameTheCause) {
  std::map<std::string, std::string> const bad{
      {"0", "from 1"},        {"-1", "from 1"},        {"1e30", "out of range"}, {"4QB", "unknown unit 'QB'"},
      {"", "not a number"},   {"1.5", "whole number"}, {"8..4", "backwards"},    {"1..9:x1", "bad step"},
      {"1..1G:+1", "100000"}, {"nan", "not a number"}, {"1..", "not a number"},  {"1..9:+0", "from 1"}};
  for (auto const& entry : bad) EXPECT_THAT([&] { numbers(entry.first); }, Refuses(entry.second)) << entry.first;
}

TEST(Axes, AnySizeReadsBackFromItsOwnSpelling) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    auto const size =
        (1 + random() % 2000) * std::array<std::uint64_t, 5>{1, 500, 512, MiB, 1'000'000'000}[random() % 5];
    EXPECT_THAT(numbers(format_size(size)), ElementsAre(size));
  }
}

TEST(Points, AnAxisAppliesToTheCasesThatHaveIt) {
  auto const group = suites::everything();
  auto const points = expand(group, {{"upload:*aligned", "latency:launch"}, {{"offset", "1,2"}}});
  std::vector<std::string> seen;
  seen.reserve(points.size());
  for (auto const& point : points) seen.push_back(describe_axes(without(without(point.axes, "size"), "depth")));
  EXPECT_THAT(seen, ElementsAre("pageable", "pageable, offset 1", "pageable, offset 2", ""));
}

TEST(Points, BadSelectionsListTheChoices) {
  auto const expanding = [](Selection const& selection) { return [=] { expand(suites::everything(), selection); }; };
  EXPECT_THAT(expanding({{"uplod"}}), Refuses("choose from upload:aligned"));
  EXPECT_THAT(expanding({{"latency:launch"}, {{"size", "1"}}}), Refuses("no selected case has the axis 'size'"));
  EXPECT_THAT(expanding({{"upload:aligned"}, {{"memory", "device"}}}), Refuses("pageable, pinned"));
  EXPECT_THAT(expanding({{"upload:misaligned"}, {{"size", "1..400:+1"}, {"offset", "0..400"}}}), Refuses("100000"));
}

TEST(Points, CommasThatMayGroupDigitsAreRefused) {
  auto const expanding = [](std::string const& sizes) {
    return [=] { expand(suites::everything(), {{"upload:aligned"}, {{"size", sizes}}}); };
  };
  for (auto const* const text : {"4,096", "1,048,576", "1,024KiB", "1,000", "65,536", "65,535", "16,777,216", "10,240",
                                 "512,4,096", "1..65,536", "1,024..4,096", "8,192,16,384", "1..9999:+1,000"}) {
    EXPECT_THAT(expanding(text), Refuses("one number or a list")) << text;
  }
  for (auto const* const text : {"4,8,16", "64,128,256", "4KiB,512", "64,512", "100,200,300", "1,100", "8, 192",
                                 "4,8,192", "008,016", "4096,128", "1,512KiB"}) {
    EXPECT_NO_THROW(expanding(text)()) << text;
  }
}

TEST(Points, AListThatMayBeOneNumberIsNamed) {
  EXPECT_THAT(doubt_about_commas("size", "1,500"), Optional(HasSubstr("write 1500 for one number, or '1, 500'")));
  EXPECT_THAT(doubt_about_commas("size", "1KiB,65,536"), Optional(HasSubstr("'65,536' in size is read as a list")));
  for (auto const* const text : {"64,128,256", "1, 500", "4,8,16", "1000,2000"}) {
    EXPECT_EQ(doubt_about_commas("size", text), std::nullopt) << text;
  }
  EXPECT_THAT(expand(suites::everything(), {{"upload:misaligned"}, {{"offset", "8,192"}}}), SizeIs(2));
}

TEST(Points, AnExactSpellingWinsOverOneInAnotherCase) {
  auto const nothing = [](Trial&) {};
  Group const group{.cases = {{"copy", nothing, {Axis::choice("mode", {"a", "fast", "Fast"})}}, {"Copy", nothing}}};
  auto const mode = [&](std::string const& text) { return expand(group, {{"copy"}, {{"Mode", text}}}).at(0).axes; };
  EXPECT_EQ(mode("Fast"), (Axes{{"mode", "Fast"}}));
  EXPECT_EQ(mode("fast"), (Axes{{"mode", "fast"}}));
  EXPECT_EQ(mode("A"), (Axes{{"mode", "a"}}));
  EXPECT_THAT([&] { mode("FAST"); }, Refuses("could be fast or Fast"));
  EXPECT_THAT(expand(group, {{"Copy"}}), SizeIs(1));
  EXPECT_THAT(expand(group, {{"c*"}}), SizeIs(1));
  EXPECT_THAT(expand(group, {{"CO*"}}), SizeIs(2));
  EXPECT_THAT([&] { expand(group, {{"COPY"}}); }, Refuses("could be copy or Copy"));
}

TEST(Plan, TheSurveyFitsASmallDevice) {
  auto const device = std::make_shared<FakeDevice>();
  device->facts.max_allocation_bytes = 16 * MiB;
  auto const group = suites::everything();
  std::set<std::string> names;
  for (auto const& batch : make_plan(group, {}, {{device}, {device}})) {
    for (auto const& point : batch) {
      names.insert(point.test->name);
      EXPECT_LE(axis_or<std::uint64_t>(blank_result(point), "size", 0), 8 * MiB);
    }
  }
  // These run only on request.
  names.insert({"host:copy", "file:upload", "peer:one-to-all", "peer:all-to-one", "peer:exchange", "peer:latency"});
  EXPECT_EQ(names.size(), group.cases.size());
}

class Choosing : public Test {
 protected:
  static Backend backend(std::string const& name, std::vector<DeviceKind> const& kinds) {
    Discovery found{.problems = {"a remedy"}};
    for (auto const kind : kinds) {
      auto device = std::make_shared<FakeDevice>(fmt::format("{}:{}", name, found.devices.size()));
      device->facts.kind = kind;
      found.devices.push_back(device);
    }
    return {name, [found] { return found; }};
  }

  std::vector<std::string> ids(DeviceRequest const& request) {
    std::vector<std::string> chosen;
    for (auto const& device : choose_devices(backends, request).measured) chosen.push_back(device->info().id);
    return chosen;
  }

  std::vector<Backend> backends{backend("cuda", {DeviceKind::gpu}),
                                backend("opencl", {DeviceKind::cpu, DeviceKind::gpu})};
};

TEST_F(Choosing, PrefersAGpuAndThenCuda) {
  EXPECT_THAT(ids({}), ElementsAre("cuda:0"));
  EXPECT_THAT(ids({"opencl"}), ElementsAre("opencl:1"));
  EXPECT_THAT(ids({"all"}), ElementsAre("cuda:0", "opencl:1"));
}

TEST_F(Choosing, TakesIdsPartsOfNamesAndAll) {
  EXPECT_THAT(ids({"auto", {"opencl:0,cuda:0"}}), ElementsAre("opencl:0", "cuda:0"));
  EXPECT_THAT(ids({"auto", {"KE OPEN"}}), ElementsAre("opencl:0", "opencl:1"));
  EXPECT_THAT(ids({"auto", {"all"}}), SizeIs(3));
}

TEST_F(Choosing, AnAbsentDeviceListsWhatThereIsAndWhy) {
  EXPECT_THAT(([&] { ids({"auto", {"Radeon"}}); }), Refuses<NoDevice>("opencl:1"));
  backends[0] = backend("cuda", {});
  EXPECT_THAT([&] { ids({"cuda"}); }, Refuses<NoDevice>("cuda: a remedy"));
}

}  // namespace
}  // namespace ferry::test
