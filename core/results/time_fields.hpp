#pragma once

#include <array>
#include <string_view>

#include <ferry/results.hpp>

namespace ferry {

/// A member of Times, as files name it.
struct TimeField {
  std::string_view name;
  Nanoseconds Times::*member;

  /// In nanoseconds. A result without samples knows only its typical time.
  [[nodiscard]] std::optional<double> of(Result const& result) const {
    if (!result.time || (result.samples == 0 && member != &Times::p50)) return std::nullopt;
    return (*result.time.*member).count();
  }
};

inline constexpr auto time_fields = std::to_array<TimeField>({{"min", &Times::min},
                                                              {"p25", &Times::p25},
                                                              {"p50", &Times::p50},
                                                              {"p75", &Times::p75},
                                                              {"p90", &Times::p90},
                                                              {"p99", &Times::p99},
                                                              {"p99_9", &Times::p99_9},
                                                              {"max", &Times::max},
                                                              {"mean", &Times::mean}});

}  // namespace ferry
