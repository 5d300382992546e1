#include <cmath>

#include <fmt/format.h>

#include <ferry/cost.hpp>

#include "base/quantity.hpp"
#include "paired.hpp"
#include "results/statistics.hpp"
#include "subjects.hpp"

namespace ferry::bench {

doc::Table cost(Setup const& setup) {
  doc::Table table{{{"pinned memory"}, {"upload, predicted over measured"}, {"download"}}};
  // Calibration samples none of these.
  std::vector<std::uint64_t> const sizes{1100,      5000,       20'000,     100'000,     700'000,
                                         3'000'000, 10'000'000, 50'000'000, 300'000'000, GiB};
  std::map<std::pair<std::uint64_t, Direction>, std::pair<Figures, Figures>> figures;
  Figures calibrations;
  Figures measurements;
  measure_copy(setup.device, 1);  // opens the device
  for (std::size_t round = 0; round < setup.rounds; ++round) {
    std::vector<CostModel> model;
    calibrations.push_back(time_calls(1, [&] { model.push_back(CostModel::calibrate(setup.device)); }));
    measurements.push_back(time_calls(1, [&] { measure_copy(setup.device, MiB); }));
    for (auto const size : sizes) {
      auto const times = measure_copy(setup.device, size);
      for (auto const direction : {Direction::upload, Direction::download}) {
        auto& [predicted, measured] = figures[{size, direction}];
        predicted.push_back(model[0].predict(direction, size).count());
        measured.push_back((direction == Direction::upload ? times.upload : times.download).typical.count());
      }
    }
  }
  for (auto const size : sizes) {
    table.rows.push_back({format_size(size), std::apply(ratio, figures[{size, Direction::upload}]),
                          std::apply(ratio, figures[{size, Direction::download}])});
  }
  table.rows.push_back({"calibrating takes", typical_time(calibrations), ""});
  table.rows.push_back({"measure_copy of 1 MiB takes", typical_time(measurements), ""});
  return table;
}

}  // namespace ferry::bench
