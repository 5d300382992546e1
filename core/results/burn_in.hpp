#pragma once

#include <algorithm>
#include <string_view>

#include <ferry/burn_in.hpp>

namespace ferry {

/// The one cause of throttling that a healthy GPU shows under a full load.
inline constexpr std::string_view power_limit = "the power limit";

/// A card may be built to give up a little of its clock to this.
inline constexpr std::string_view heat = "heat";

inline Seconds elapsed_in(BurnIn const& burn_in) {
  return burn_in.periods.empty() ? Seconds{} : burn_in.periods.back().end;
}

inline void add_doubt(BurnIn& burn_in, std::string const& doubt) {
  if (std::ranges::count(burn_in.doubts, doubt) == 0) burn_in.doubts.push_back(doubt);
}

/// Ferry 0.1 had one pattern and one type, and didn't listen for Xids.
inline bool is_thorough(BurnIn const& burn_in) { return !burn_in.types.empty(); }

/// What one load did in one period.
struct LoadSpan {
  Seconds start;
  Seconds end;
  Period::Progress progress;
  bool is_stepping = false;
  Seconds rest{};  ///< that its rate leaves out

  [[nodiscard]] Seconds loaded_time() const { return end - start - rest; }
  /// GB/s, or billions of operations a second.
  [[nodiscard]] double rate() const { return progress.amount / loaded_time().count() / 1e9; }
};

/// Steps from idle to full load take up so much of it that its rates and readings are not those of a steady load.
inline bool is_stepping(Seconds rest, Seconds length) { return rest > length / 10; }

inline std::vector<LoadSpan> spans_of(BurnIn const& burn_in, Load load) {
  std::vector<LoadSpan> spans;
  Seconds start{};
  for (auto const& period : burn_in.periods) {
    if (period.end <= start) continue;
    if (period.loads.contains(load)) {
      bool const stepping = is_stepping(period.rest, period.end - start);
      spans.push_back({start, period.end, period.loads.at(load), stepping, stepping ? Seconds{} : period.rest});
    }
    start = period.end;
  }
  return spans;
}

}  // namespace ferry
