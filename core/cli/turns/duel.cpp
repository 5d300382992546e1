#include "cli/turns/duel.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/compare/in_turns.hpp"
#include "base/random_seed.hpp"
#include "cli/console.hpp"
#include "results/describe.hpp"
#include "results/trouble.hpp"

namespace ferry {
namespace {

constexpr Seconds usual_time_for_result{5};
/// Fewer results get the time of this many.
constexpr std::size_t fewest_results = 4;

/// A point of either side's plan, with its like in the other's.
struct Matchup {
  Places places;
  bool is_open = true;
  Seconds overhead{};
};

std::optional<std::size_t> place_in(Report const& report, Result const* result) {
  if (result == nullptr) return std::nullopt;
  return static_cast<std::size_t>(result - report.results.data());
}

Comparison compare_sides(Report const& a, Report const& b, CompareOptions const& options) {
  return compare({.runs = {&a, 1}}, {.runs = {&b, 1}}, options);
}

/// A comparison knows which results belong together, once they have figures.
std::vector<Matchup> match_plans(BothSides<Report> plans, CompareOptions const& options) {
  for (auto& plan : plans) {
    for (auto& result : plan.results) {
      result.status = Status::ok;
      result.time = Times{.p50 = Nanoseconds(1)};
      result.host_repetitions = {Nanoseconds(1)};
    }
  }
  std::vector<Matchup> matchups;
  auto const& [a, b] = plans;
  for (auto const& row : compare_sides(a, b, options).rows)
    matchups.push_back({{place_in(a, row.a), place_in(b, row.b)}});
  return matchups;
}

class Duel {
 public:
  Duel(DuelSetup const& setup, Recorder& progress) : setup_(setup), progress_(progress) {}

  Report hold() {
    Seconds last_pair{};
    do {
      auto const start = steady_now();
      run_pair();
      ++pairs_;
      last_pair = steady_now() - start;
    } while (!is_decided() && (pairs_ < fewest_pairs || elapsed() + 1.5 * last_pair < time_limit()));

    auto report = std::move(sides_[side_b].report);
    report.against.push_back(std::move(sides_[side_a].report));
    return report;
  }

 private:
  [[nodiscard]] Seconds elapsed() const { return steady_now() - start_; }

  [[nodiscard]] Seconds time_limit() const {
    if (setup_.time_for_result) return *setup_.time_for_result * static_cast<double>(matchups_.size());
    return usual_time_for_result * static_cast<double>(std::max(matchups_.size(), fewest_results));
  }

  void run_pair() {
    ProcessPair pair(setup_.commands, pairs_ % 2, setup_.timeout, progress_.heartbeat());
    Matchup const* current = nullptr;
    try {
      start(pair);
      for (auto& matchup : matchups_) {
        if (!matchup.is_open) continue;
        current = &matchup;
        announce(matchup);
        keep(matchup, pair.visit(matchup.places, matchup.overhead));
        spell_axes_alike(matchup);
      }
      current = nullptr;
      pair.end();
    } catch (SideLost const& loss) {
      note_loss(pair.awaited_side(), current, loss);
    }
  }

  void start(ProcessPair& pair) {
    try {
      pair.await_greetings();
    } catch (SideLost const& loss) {
      if (pairs_ != 0 || pair.awaited_side() == side_b) throw;
      throw UsageError(fmt::format("'{}' takes no turns, so it is no program of Ferry 0.2 or later that runs cases: {}",
                                   setup_.name_of_a, loss.what()));
    }
    auto plans = pair.plan(setup_.flags);
    if (pairs_ == 0) return adopt(std::move(plans));
    for (auto const side : {side_a, side_b}) {
      if (plans.at(side).results == first_plans_.at(side)) continue;
      throw Error(fmt::format("the cases or devices of {} changed from one process to the next", name_of_side(side)));
    }
  }

  void adopt(BothSides<Report> plans) {
    for (auto const& text : std::exchange(plans[side_b].context.notes, {})) note(setup_.program + ": " + text);
    plans[side_a].context.notes.clear();
    plans[side_a].context.command = setup_.name_of_a;
    matchups_ = match_plans(plans, setup_.comparing);
    for (auto const side : {side_a, side_b}) {
      plans.at(side).complete = true;
      first_plans_.at(side) = plans.at(side).results;
      sides_.at(side) = SideRecord(std::move(plans.at(side)));
    }
  }

  void announce(Matchup const& matchup) {
    auto const side = matchup.places[side_b] ? side_b : side_a;
    auto const text = fmt::format("pair {}: {}", pairs_ + 1, describe(result_of(side, matchup)));
    progress_.announce("taking turns", Headway{std::min(elapsed() / time_limit(), 1.0), text});
  }

  Result& result_of(std::size_t side, Matchup const& matchup) {
    return sides_.at(side).report.results.at(matchup.places.at(side).value());
  }

  void keep(Matchup& matchup, BothSides<Visit> visits) {
    auto const is_measured = [](Visit const& visit) {
      return visit.result.status == Status::ok && !visit.turns.empty();
    };
    matchup.is_open = std::ranges::all_of(visits, is_measured);
    bool on_host = false;
    for (auto const side : {side_a, side_b}) {
      auto const place = matchup.places.at(side);
      if (!place) continue;
      sides_.at(side).add(*place, std::move(visits.at(side)));
      on_host |= sides_.at(side).needs_host_clock(*place);
    }
    for (auto const side : {side_a, side_b}) {
      auto const place = matchup.places.at(side);
      if (place) sides_.at(side).sum_up(*place, on_host, fmt::format("{:016x}-{}", id_, &matchup - matchups_.data()));
    }
  }

  /// A side may have left an axis at its default, which whoever reads the file doesn't know.
  void spell_axes_alike(Matchup const& matchup) {
    if (matchup.places[side_a] && matchup.places[side_b])
      result_of(side_a, matchup).axes = result_of(side_b, matchup).axes;
  }

  [[nodiscard]] std::string name_of_side(std::size_t side) const {
    return side == side_a ? "'" + setup_.name_of_a + "'" : "this program";
  }

  void note_loss(std::size_t side, Matchup const* current, SideLost const& loss) {
    auto const message = fmt::format("{} was lost: {}", name_of_side(side), loss.what());
    if (matchups_.empty() && loss.exit_code == exit_code::usage) throw UsageError(message);
    if (matchups_.empty() && loss.exit_code == exit_code::nothing) throw NoDevice(message);
    is_lost_ = true;
    auto& trouble = sides_.at(side).report.context.trouble;
    trouble = make_trouble(FindingCode::no_response, message);
    if (current == nullptr) return;
    auto& result = result_of(side, *current);
    result = {result.name, result.device, result.peer, result.axes, result.clock, Status::failed, loss.what()};
  }

  /// Closes the matchups whose rows are clear.
  bool is_decided() {
    if (is_lost_) return true;
    auto const& b = sides_[side_b].report;
    auto const comparison = compare_sides(sides_[side_a].report, b, setup_.comparing);
    std::set<std::optional<std::size_t>> unclear;
    for (auto const& row : comparison.rows) {
      if (row.estimate.change == Change::inconclusive && row.estimate.ratio) unclear.insert(place_in(b, row.b));
    }
    for (auto& matchup : matchups_) matchup.is_open &= unclear.contains(matchup.places[side_b]);
    return comparison.verdict() == Verdict::fail || std::ranges::none_of(matchups_, &Matchup::is_open);
  }

  DuelSetup const& setup_;
  Recorder& progress_;
  Instant start_ = steady_now();
  std::uint64_t id_ = random_seed();
  std::size_t pairs_ = 0;  ///< that have ended
  bool is_lost_ = false;
  BothSides<std::vector<Result>> first_plans_;
  BothSides<SideRecord> sides_;
  std::vector<Matchup> matchups_;
};

}  // namespace

Report hold_duel(DuelSetup const& setup, Recorder& progress) { return Duel(setup, progress).hold(); }

}  // namespace ferry
