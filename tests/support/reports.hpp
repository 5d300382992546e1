#pragma once

#include <ferry/results.hpp>

#include "measure/percentiles.hpp"
#include "results/statistics.hpp"
#include "support/folder.hpp"

namespace ferry::test {

/// By its path from the top of the project.
inline std::string source_file(std::filesystem::path const& path) { return read_file(FERRY_SOURCE_DIR / path); }

/// A verified copy whose ten repetitions lie evenly within `spread` of its rate.
inline Result measured(std::string const& name, double gb_per_s, std::uint64_t size = 1U << 28U,
                       std::string const& memory = "pinned", double spread = 0.002) {
  Result result{.name = name,
                .device = "cuda:0",
                .axes = {{"size", size},
                         {"memory", memory},
                         {"offset", name.ends_with("misaligned") ? 4U : 0U},
                         {"method", "driver"}},
                .verified = true,
                .bytes = size,
                .samples = 10};
  for (int i = -9; i <= 9; i += 2) {
    result.repetitions.emplace_back(static_cast<double>(size) / gb_per_s * (1 + spread * i / 9));
  }
  result.time = summarise(result.repetitions, result.repetitions);
  return result;
}

inline Result troubled(Result const& result, Status status, std::string const& reason) {
  return {result.name, result.device, result.peer, result.axes, result.clock, status, reason};
}

inline Report report_of(std::vector<Result> results) {
  return {.complete = true,
          .context = {.ferry_version = "0.1.0", .host = "node1"},
          .devices = {{.id = "cuda:0", .backend = "cuda", .name = "Made-up GPU", .driver = "1.0"}},
          .results = std::move(results)};
}

}  // namespace ferry::test
