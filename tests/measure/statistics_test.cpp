#include "results/statistics.hpp"

#include <random>

#include "measure/percentiles.hpp"
#include "measure/runner/payload.hpp"
#include "support/matchers.hpp"

namespace ferry::test {
namespace {

TEST(Statistics, TheIntervalOfAMedianUsesTheBinomialRanks) {
  EXPECT_EQ(median_interval({1, 2, 3, 4, 5}), std::nullopt);
  EXPECT_EQ(median_interval({6, 2, 3, 4, 5, 1}), (Interval<double>{1, 6}));
  EXPECT_EQ(median_interval({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}), (Interval<double>{2, 9}));
  EXPECT_EQ(median(std::vector<double>{4, 1, 3, 2}), 2.5);
}

/// Ten repetitions around 1000 ns, each with a level of its own, and with outliers.
Result noisy(std::mt19937_64& random) {
  std::normal_distribution noise(0.0, 0.03);
  Result result;
  std::vector<Nanoseconds> all;
  for (int repetition = 0; repetition < 10; ++repetition) {
    auto const level = noise(random);
    std::vector<Nanoseconds> samples(21);
    for (auto& sample : samples) {
      sample = Nanoseconds(1000 * std::exp(level + noise(random)) * (random() % 100 == 0 ? 20 : 1));
    }
    result.repetitions.push_back(median(samples));
    all.insert(all.end(), samples.begin(), samples.end());
  }
  result.time = summarise(all, result.repetitions);
  return result;
}

TEST(Statistics, IntervalsCoverTheTruthUnderDriftAndOutliers) {
  std::mt19937_64 random(1);
  int medians = 0;
  int ratios = 0;
  for (int i = 0; i < 1000; ++i) {
    auto const a = noisy(random);
    auto const interval = a.time.value().interval.value();
    auto const ratio = time_ratio(a, noisy(random)).interval.value();
    medians += interval.low.count() <= 1000 && 1000 <= interval.high.count() ? 1 : 0;
    ratios += ratio.low <= 1 && 1 <= ratio.high ? 1 : 0;
  }
  EXPECT_THAT(medians, AllOf(Ge(930), Lt(1000)));
  EXPECT_THAT(ratios, AllOf(Ge(930), Lt(1000)));
}

TEST(Payload, IsVariedNormalFloatsWithoutPoisonFromAnyPosition) {
  std::vector<float> floats(10'000);
  auto const bytes = std::as_writable_bytes(std::span(floats));
  generate_payload(1, 0, bytes);
  EXPECT_THAT(floats, Each(Truly([](float value) { return std::isnormal(value); })));
  EXPECT_EQ(std::set(bytes.begin(), bytes.end()).size(), 255);
  EXPECT_EQ(std::ranges::count(bytes, poison), 0);

  std::vector<std::byte> part(101);
  generate_payload(1, 13, part);
  EXPECT_TRUE(std::ranges::equal(part, bytes.subspan(13, 101)));
  generate_payload(2, 13, part);
  EXPECT_FALSE(std::ranges::equal(part, bytes.subspan(13, 101)));
}

}  // namespace
}  // namespace ferry::test
