#include "analysis/trace/growth.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include <fmt/format.h>

namespace ferry {
namespace {

using GrowthRow = TraceComparison::Row;

/// What stays the same when a program is edited, or built in another folder.
using Routine = std::tuple<std::string, std::string, CopyDirection>;

/// Where in its routine a site is. The frame tells apart those that have no line.
using Position = std::pair<std::uint64_t, std::string>;

struct CountedSite {
  CallSite const* place = nullptr;
  Tally copies{};
  Tally pageable{};

  [[nodiscard]] SiteCounts counts() const { return {copies.calls, copies.bytes, pageable.bytes}; }
};

using RoutineSites = std::map<Position, CountedSite>;

struct BothSides {
  RoutineSites a{};
  RoutineSites b{};
};

void gather(std::map<Routine, BothSides>& routines, Trace const& trace, RoutineSites BothSides::*side) {
  for (auto const& site : trace.sites) {
    auto const& place = site.place;
    bool const has_only_stack = place.file.empty() && place.function.empty();
    auto const file = has_only_stack ? place.name() : std::filesystem::path(place.file).filename().string();
    auto& counted = (routines[{file, place.function, site.direction}].*side)[{place.line, place.name()}];
    counted.place = &place;
    counted.copies += site.copies;
    if (site.memory == CopyMemory::pageable) counted.pageable += site.copies;
  }
}

/// Pairs the sites of one routine, whose lines an edit may have moved.
class SitePairing {
 public:
  SitePairing(BothSides sites, CopyDirection direction, std::vector<GrowthRow>& rows)
      : a_(std::move(sites.a)), b_(std::move(sites.b)), direction_(direction), rows_(rows) {}

  void pair_all() {
    auto const position_of = &RoutineSites::value_type::first;
    bool const edited = !std::ranges::equal(a_, b_, {}, position_of, position_of);
    if (edited) pair_equal_counts();
    if (a_.size() != b_.size()) pair_equal_positions();
    while (a_.size() == b_.size() && !a_.empty()) pair(a_.begin(), b_.begin());
    for (auto const& [position, site] : a_) rows_.push_back({*site.place, direction_, site.counts(), {}});
    for (auto const& [position, site] : b_) rows_.push_back({*site.place, direction_, {}, site.counts()});
  }

 private:
  void pair(RoutineSites::iterator a, RoutineSites::iterator b) {
    rows_.push_back({*b->second.place, direction_, a->second.counts(), b->second.counts()});
    a_.erase(a);
    b_.erase(b);
  }

  void pair_equal_counts() {
    std::multimap<SiteCounts, RoutineSites::iterator> by_counts;
    for (auto a = a_.begin(); a != a_.end(); ++a) by_counts.emplace(a->second.counts(), a);
    for (auto next = b_.begin(); next != b_.end();) {
      auto const b = next++;
      auto const match = by_counts.lower_bound(b->second.counts());
      if (match == by_counts.end() || match->first != b->second.counts()) continue;
      pair(match->second, b);
      by_counts.erase(match);
    }
  }

  void pair_equal_positions() {
    for (auto next = b_.begin(); next != b_.end();) {
      auto const b = next++;
      if (auto const a = a_.find(b->first); a != a_.end()) pair(a, b);
    }
  }

  RoutineSites a_;
  RoutineSites b_;
  CopyDirection direction_;
  std::vector<GrowthRow>& rows_;
};

bool exceeds(SiteCounts const& more, SiteCounts const& fewer, double threshold) {
  return std::ranges::any_of(
      std::array{&SiteCounts::calls, &SiteCounts::bytes, &SiteCounts::pageable_bytes}, [&](auto count) {
        if (more.*count <= fewer.*count) return false;
        return static_cast<double>(more.*count - fewer.*count) > static_cast<double>(fewer.*count) * threshold;
      });
}

Growth growth_of(GrowthRow const& row, double threshold) {
  if (exceeds(row.b, row.a, threshold)) return row.a == SiteCounts{} ? Growth::appeared : Growth::grew;
  if (row.b == SiteCounts{} && row.a != row.b) return Growth::gone;
  return exceeds(row.a, row.b, threshold) ? Growth::shrank : Growth::same;
}

}  // namespace

TraceComparison compare_traces(NamedTrace const& a, NamedTrace const& b, double threshold) {
  std::map<Routine, BothSides> routines;
  gather(routines, a.trace, &BothSides::a);
  gather(routines, b.trace, &BothSides::b);

  TraceComparison comparison{a.name, b.name, threshold};
  auto& rows = comparison.rows;
  for (auto& [routine, sites] : routines)
    SitePairing(std::move(sites), std::get<CopyDirection>(routine), rows).pair_all();
  for (auto& row : rows) row.growth = growth_of(row, threshold);
  std::ranges::stable_sort(rows, {}, [](GrowthRow const& row) {
    auto const added = static_cast<double>(row.b.bytes) - static_cast<double>(row.a.bytes);
    return std::tuple(!row.has_grown(), row.growth == Growth::same, -std::abs(added));
  });

  for (auto const* side : {&a, &b}) {
    for (auto const& gap : side->trace.gaps()) comparison.gaps.push_back(fmt::format("In {}, {}.", side->name, gap));
  }
  // What A missed would look like growth.
  if (std::ranges::any_of(rows, &GrowthRow::has_grown) && a.trace.gaps().empty()) {
    comparison.verdict = Verdict::fail;
  } else if (comparison.gaps.empty()) {
    comparison.verdict = Verdict::pass;
  }
  return comparison;
}

}  // namespace ferry
