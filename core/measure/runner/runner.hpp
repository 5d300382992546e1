#pragma once

#include <functional>
#include <map>
#include <string>

#include <ferry/run.hpp>

#include "measure/plan/plan.hpp"
#include "measure/runner/series.hpp"
#include "measure/runner/workshop.hpp"

namespace ferry {

inline constexpr std::uint64_t max_iterations = 10'000'000;

struct Observer {
  /// Before each repetition, with the identity of its result.
  std::function<void(Result const&)> starting = [](Result const&) {};
  /// As each result is final, with its place in the batch.
  std::function<void(std::size_t, Result)> finished{};
};

class Runner {
 public:
  /// Throws UsageError for sampling that makes no sense.
  Runner(Sampling const& sampling, Pulse& pulse, ReadClock now = steady_now);

  /// Takes one repetition of each point in turn, until all are done. A case's trouble ends up in its result.
  void run(Batch batch, Observer const& observer);
  std::vector<Result> run(std::vector<Batch> const& plan);

 private:
  using Place = std::pair<Devices, std::optional<std::uint64_t>>;

  Scope settle(Batch& batch);
  [[nodiscard]] Series begin(Point const& point) const;
  std::optional<Result> advance(Point& point, Series& series);
  void repeat(Point& point, Series& series);
  void note_lost_devices(Point const& point, std::string const& cause);

  Sampling sampling_;
  std::map<std::string, std::string> lost_;  ///< device id to the reason
  Place place_;
  std::optional<std::uint64_t> node_;  ///< that the batch is bound to
  std::optional<Peers> peers_;
  Workshop workshop_;
};

}  // namespace ferry
