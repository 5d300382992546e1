#include <functional>
#include <random>

#include <ferry/report.hpp>

#include "analysis/doctoring.hpp"

namespace ferry::test {
namespace {

using Rates = std::function<double(int from, int to)>;

Report with_peers(int count, Rates const& rate, char const* direction = "one-way") {
  auto report = node(std::vector(static_cast<std::size_t>(count), 55.0));
  for (int from = 0; from < count; ++from) {
    for (int to = 0; to < count; ++to) {
      if (from == to) continue;
      auto& copy = report.results.emplace_back(measured("peer:copy", rate(from, to)));
      copy.device = fmt::format("cuda:{}", from);
      copy.peer = fmt::format("cuda:{}", to);
      copy.axes = {{"size", 1U << 28U}, {"direction", direction}};
    }
  }
  return report;
}

/// But for the link between devices 1 and 2.
Rates but_one_pair(Rates const& usual, double slow) {
  return [=](int from, int to) { return from * to == 2 ? slow : usual(from, to); };
}

Rates uniform(double rate) {
  return [=](int, int) { return rate; };
}

Rates islands(int size, double within, double across) {
  return [=](int from, int to) { return from / size == to / size ? within : across; };
}

/// Two double links, two single ones, and PCIe to the rest.
double cube_mesh(int from, int to) {
  constexpr std::array by_difference{0.0, 48.0, 24.0, 24.0, 48.0, 10.0, 10.0, 10.0};
  return by_difference.at(static_cast<std::size_t>(from ^ to));
}

double ring(int from, int to) {
  auto const steps = std::abs(from - to);
  return steps == 1 || steps == 5 ? 90 : 20;
}

TEST(PeerLinks, OneThatCorruptsDataIsLaidToBothEndsAndDrawn) {
  auto report = with_peers(3, uniform(25));
  report.results.back() = troubled(report.results.back(), Status::failed, "wrong data at byte 7");
  EXPECT_EQ(judged({report}), "fail: fail case-failed cuda:1, fail case-failed cuda:2, fail case-failed cuda:2");
  EXPECT_THAT(said(report), HasSubstr("The link from cuda:2 to cuda:1 fails: wrong data"));
  EXPECT_THAT(render(diagnose(report), {}, &report), ContainsRegex("cuda:2 +25.0 [^ ]+ +FAILED +-"));
}

TEST(PeerLinks, OneThroughTheHostIsNamedAndWarnsWhereNvlinkShouldBe) {
  auto report = with_peers(2, uniform(20));
  report.results.back().metrics["direct"] = 0;
  EXPECT_EQ(judged({report}), "pass: info peer-through-host cuda:1");
  report.results[report.results.size() - 2].metrics["direct"] = 0;
  EXPECT_EQ(judged({named(report, "NVIDIA H100 80GB HBM3")}),
            "warn: warn peer-through-host cuda:0, warn peer-through-host cuda:1");
}

TEST(PeerLinks, AGpuThatHasLostAllItsNvlinksFailsAlone) {
  auto report = named(with_peers(4, [](int from, int to) { return from == 3 || to == 3 ? 30 : 370; }), "NVIDIA H200");
  for (auto& result : report.results) {
    if (!result.peer.empty()) result.metrics["direct"] = result.device == "cuda:3" || result.peer == "cuda:3" ? 0 : 1;
  }
  EXPECT_EQ(judged({report}),
            "fail: fail peer-through-host cuda:3, warn slow-peer cuda:3, info peer-through-host cuda:0, info "
            "peer-through-host cuda:1, info peer-through-host cuda:2");
}

TEST(PeerLinks, TopologyIsNoFault) {
  std::vector<std::pair<int, Rates>> const machines{
      {8, uniform(370)},
      {6, islands(3, 26.3, 22)},
      {4, islands(3, 26, 10)},  // one card on another socket
      {8, islands(5, 26, 10)},
      {4, islands(2, 275, 21)},  // bridges
      {5, islands(2, 275, 21)},  // and a card left over
      {3, islands(2, 52, 10)},
      {8, islands(4, 370, 20)},
      {8, cube_mesh},
      {6,
       [](int from, int to) { return from + to == 9 ? 390 : islands(4, 130, 45)(from, to); }},  // two kinds of bridge
      {6, [](int from, int to) { return from / 2 == to / 2 ? 26 : islands(4, 18, 10)(from, to); }},
      {6, ring},
  };
  std::mt19937 random(1);  // NOLINT(cert-msc*): seeded on purpose
  std::uniform_real_distribution noise(0.97, 1.03);
  for (std::size_t i = 0; i < 20 * machines.size(); ++i) {
    auto const& machine = machines[i % machines.size()];
    auto const report =
        with_peers(machine.first, [&](int from, int to) { return machine.second(from, to) * noise(random); });
    EXPECT_EQ(judged({report}), "pass") << i % machines.size();
    EXPECT_EQ(outcome_of(HealthCheck::peer_links, report), CheckOutcome::held);
  }
}

TEST(PeerLinks, ASlowPairIsLaidToBothEnds) {
  std::string const warned = "warn: warn slow-peer cuda:1, warn slow-peer cuda:2";
  std::string const failed = "fail: fail slow-peer cuda:1, fail slow-peer cuda:2";
  auto const pair_at = [](double usual, double slow, char const* direction = "one-way") {
    return judged({with_peers(4, but_one_pair(uniform(usual), slow), direction)});
  };
  EXPECT_EQ(pair_at(400, 342), "pass");
  EXPECT_EQ(pair_at(400, 338), warned);
  EXPECT_EQ(pair_at(400, 302), warned);
  EXPECT_EQ(pair_at(400, 298), failed);
  EXPECT_EQ(pair_at(50, 35.2), "pass");
  EXPECT_EQ(pair_at(50, 34.8), warned);
  EXPECT_EQ(pair_at(50, 27.7), warned);
  EXPECT_EQ(pair_at(50, 27.3), failed);
  EXPECT_EQ(pair_at(520, 410, "both"), "pass");
  EXPECT_EQ(judged({with_peers(3, but_one_pair(uniform(370), 12))}), failed);
}

TEST(PeerLinks, ASlowPairIsFoundAmongGroups) {
  std::string const failed = "fail: fail slow-peer cuda:1, fail slow-peer cuda:2";
  EXPECT_EQ(judged({with_peers(8, but_one_pair(islands(4, 370, 20), 20))}), failed);
  EXPECT_EQ(judged({with_peers(6, but_one_pair(islands(3, 26, 22), 12))}), failed);
  EXPECT_EQ(judged({with_peers(4, but_one_pair(islands(2, 275, 25), 12))}), failed);
}

TEST(PeerLinks, OneSlowDirectionIsAFault) {
  auto const one_way = with_peers(2, [](int from, int) { return from == 1 ? 162 : 370; });
  EXPECT_EQ(judged({one_way}), "fail: fail slow-peer cuda:0, fail slow-peer cuda:1");
  EXPECT_THAT(said(one_way), HasSubstr("from cuda:1 to cuda:0 reaches 162 GB/s, 44% of the 370"));
  EXPECT_EQ(judged({with_peers(4, [](int, int to) { return to == 3 ? 100 : 370; })}), "fail: fail slow-peer cuda:3");
  EXPECT_EQ(outcome_of(HealthCheck::peer_links, with_peers(2, uniform(370))), CheckOutcome::not_judged);
}

TEST(PeerLinks, ADeviceThatLostItsLinksIsBlamedAlone) {
  EXPECT_EQ(judged({with_peers(8, islands(7, 370, 200))}), "fail: fail slow-peer cuda:7");
  EXPECT_EQ(judged({with_peers(4, islands(3, 370, 3))}), "warn: warn slow-peer cuda:3");
  EXPECT_EQ(judged({with_peers(6, islands(5, 48, 30))}), "warn: warn slow-peer cuda:5");
  EXPECT_EQ(judged({with_peers(5, islands(4, 48, 30))}), "pass");
  EXPECT_EQ(judged({with_peers(4, islands(3, 48, 16.2))}), "pass");
  EXPECT_EQ(judged({with_peers(4, islands(3, 48, 15.8))}), "warn: warn slow-peer cuda:3");

  auto const last_bridge = [](double rate) {
    return with_peers(8, [=](int from, int to) { return from + to == 13 ? rate : islands(2, 275, 21)(from, to); });
  };
  EXPECT_EQ(judged({last_bridge(180)}), "fail: fail slow-peer cuda:6, fail slow-peer cuda:7");
  EXPECT_EQ(judged({last_bridge(21)}), "warn: warn slow-peer cuda:6, warn slow-peer cuda:7");

  auto another_model = with_peers(4, islands(3, 370, 25));
  another_model.devices[3].name = "Display card";
  EXPECT_EQ(judged({another_model}), "pass");
}

TEST(PeerLinks, NeitherAFastFabricNorOneDirectionMakesAMesh) {
  auto const slow_pairs = [](double usual) { return with_peers(4, islands(2, 12, usual)); };
  EXPECT_EQ(judged({slow_pairs(158)}), "pass");
  EXPECT_THAT(judged({slow_pairs(162)}), StartsWith("fail"));
  EXPECT_THAT(judged({with_peers(4, [](int from, int to) { return to == (from + 1) % 4 ? 12 : 48; })}),
              StartsWith("fail"));
}

TEST(PeerLinks, AWholeMeshShowsItsFaultButAPartOfOneIsNotJudged) {
  auto const broken = [](int from, int to) { return from + to == 1 ? 10 : cube_mesh(from, to); };
  EXPECT_EQ(judged({named(with_peers(8, broken), "Tesla V100-SXM2-16GB")}),
            "fail: fail slow-peer cuda:0, fail slow-peer cuda:1");
  auto const part = named(with_peers(5, cube_mesh), "Tesla V100-SXM2-16GB");
  EXPECT_EQ(judged({part}), "pass");
  EXPECT_EQ(outcome_of(HealthCheck::peer_links, part), CheckOutcome::not_judged);
}

TEST(PeerLinks, AModelThatAlwaysHasNvlinkMustOutrunPcie) {
  auto const hgx = [](int count, Rates const& rates) {
    return judged({named(with_peers(count, rates), "NVIDIA H100 80GB HBM3")});
  };
  EXPECT_EQ(hgx(2, uniform(65)), "pass");
  EXPECT_EQ(hgx(2, uniform(63)), "warn: warn slow-peer cuda:0, warn slow-peer cuda:1");
  EXPECT_EQ(hgx(2, uniform(35)), "fail: fail slow-peer cuda:0, fail slow-peer cuda:1");
  EXPECT_EQ(hgx(4, [](int from, int to) { return from + to == 1 ? 370 : 12; }),
            "fail: fail slow-peer cuda:2, fail slow-peer cuda:3");
}

TEST(PeerLinks, ALinkIsHeldOnlyWhereAnotherCouldShowItSlow) {
  auto const only = [](Report report, double rate) {
    std::erase_if(report.results, [&](Result const& each) { return !each.peer.empty() && each.gb_per_s() < rate; });
    return report;
  };
  EXPECT_EQ(outcome_of(HealthCheck::peer_links, only(with_peers(6, ring), 50)), CheckOutcome::not_judged);
  auto const bridges =
      with_peers(4, [](int from, int to) { return from + to == 5 ? 137 : islands(2, 275, 21)(from, to); });
  EXPECT_EQ(judged({only(bridges, 50)}), "fail: fail slow-peer cuda:2, fail slow-peer cuda:3");
}

TEST(PeerLinks, DirectCopiesMustNotCrawlBesideTheHostLink) {
  EXPECT_EQ(judged({with_peers(2, uniform(5.6))}), "pass");
  auto crawling = with_peers(2, uniform(5.4));
  EXPECT_EQ(judged({crawling}), "warn: warn slow-peer cuda:0, warn slow-peer cuda:1");
  for (auto& result : crawling.results) result.metrics["direct"] = 0;
  EXPECT_EQ(judged({crawling}), "pass: info peer-through-host cuda:0, info peer-through-host cuda:1");
}

TEST(PeerLinks, HalfAMatrixIsEnoughButAHoleIsNot) {
  auto half = with_peers(4, islands(2, 275, 21));
  std::erase_if(half.results, [](Result const& each) { return !each.peer.empty() && each.peer < each.device; });
  EXPECT_EQ(judged({half}), "pass");
  auto holed = with_peers(4, uniform(370));
  holed.results.back() = troubled(holed.results.back(), Status::skipped, "out of memory");
  EXPECT_EQ(judged({holed}), "unknown: info not-measured cuda:3");
}

}  // namespace
}  // namespace ferry::test
