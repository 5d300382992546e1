// A GPU's rate is its units, times their clock, times their operations in a cycle. Each is judged by itself.

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "analysis/doctor/checks.hpp"
#include "analysis/figures/figures.hpp"
#include "base/quantity.hpp"
#include "results/burn_in.hpp"
#include "results/self_test.hpp"

namespace ferry::check {
namespace {

constexpr char const* replace_it = "Reset the GPU, and run it again. If that stays, have the GPU replaced.";

/// One type's pace.
struct Paced {
  std::string_view type;
  Pace const& pace;

  [[nodiscard]] bool is_fp32() const { return type == "fp32"; }
  [[nodiscard]] bool is_matrix() const { return type.starts_with(matrix_prefix); }
  [[nodiscard]] bool is_at_power_limit() const { return std::ranges::count(pace.throttling, power_limit) != 0; }
  /// 0 if it is not known.
  [[nodiscard]] double clock_mhz() const {
    return pace.counted ? pace.counted->clock_mhz : pace.sensed_clock_mhz.value_or(0);
  }
};

class PaceCheck {
 public:
  PaceCheck(Evidence const& evidence, SelfTest const& test, Assessment& assessment)
      : device_(evidence.device), model_(evidence.model), test_(test), assessment_(assessment) {
    for (auto const& each : test.units) {
      if (each.pace) paces_.push_back({each.type, *each.pace});
    }
  }

  void run() {
    check_count_of_units();
    check_each_unit();
    check_operations();
    check_rates();
    if (!check_throttling()) check_clock();

    auto const fp32 = std::ranges::find_if(paces_, &Paced::is_fp32);
    if (fp32 != paces_.end() && share_of_operations(*fp32) && rated_clock() > 0) {
      assessment_.hold(HealthCheck::arithmetic);
    } else if (assessment_.outcome(HealthCheck::every_unit) == CheckOutcome::held) {
      assessment_.advise(not_judged(FindingCode::not_measured,
                                    "Ferry doesn't know what arithmetic a GPU of its kind should reach.",
                                    "Compare its figures with another's of its model, or with its data sheet."));
    }
  }

  void check_operations() {
    std::vector<Finding> slow;
    for (auto const& paced : paces_) {
      auto const share = share_of_operations(paced);
      if (!share || *share >= least_share_of_operations(paced)) continue;
      bool const knows_clock = paced.clock_mhz() > 0;
      auto const* const guess = knows_clock ? "" : ", if its clock is as stated";
      slow.push_back(
          {FindingCode::slow_arithmetic, knows_clock ? Severity::fail : Severity::warn,
           fmt::format("In {}, its compute units do {} of their architecture's {:g} operations in a cycle{}.",
                       paced.type, format_percent(*share), due_operations(paced), guess),
           replace_it, "", "", 1 - *share});
    }
    report(std::move(slow));
  }

 private:
  /// Ferry has seen such a chip reach its architecture's rates.
  [[nodiscard]] bool is_known_well() const { return is_tried_architecture(device_) && model_.per_cycle.is_confirmed; }
  [[nodiscard]] double rated_clock() const {
    return model_.boost_mhz > 0 ? model_.boost_mhz : device_.clock_mhz.value_or(0);
  }
  [[nodiscard]] std::uint64_t units() const {
    return units_seen(test_.units).value_or(device_.compute_units.value_or(0));
  }

  /// Only the worst of the findings with one code is told.
  void report(std::vector<Finding> findings) {
    if (findings.empty()) return;
    auto worst =
        std::ranges::max(findings, {}, [](Finding const& each) { return std::pair(each.severity, each.cost); });
    bool const has_neighbour = device_.other_processes.value_or(0) != 0 ||
                               (test_.memory && test_.memory->free_bytes && !test_.memory->bounded_by.empty());
    if (has_neighbour) worst.advice = "Run it again when no other process uses the GPU.";
    if (has_neighbour || !is_known_well()) worst.severity = Severity::warn;
    assessment_.report(HealthCheck::arithmetic, std::move(worst));
  }

  void check_count_of_units() {
    auto const due = std::max(device_.compute_units.value_or(0), model_.units);
    if (units() == 0 || units() >= due) return;
    report({{.code = FindingCode::missing_unit,
             .severity = Severity::fail,
             .message = fmt::format("It calculates on {} compute units, where its model has {}.", units(), due),
             .advice = std::string("If no MPS limit is set, a part of the chip is off. ") + replace_it,
             .cost = 1 - static_cast<double>(units()) / static_cast<double>(due)}});
  }

  void check_each_unit() {
    auto const least = is_known_well() ? threshold::known_pace : threshold::untried_unit;
    std::vector<Finding> slow;
    for (auto const& [type, pace] : paces_) {
      if (!pace.counted) continue;
      auto const& counted = *pace.counted;
      auto const share = counted.slowest_per_cycle / counted.per_cycle;
      if (share < least) {
        slow.push_back({FindingCode::slow_unit, Severity::fail,
                        fmt::format("In {}, compute unit {} does {} of the others' work in a cycle.", type,
                                    counted.slowest_unit, format_percent(share)),
                        replace_it, "", "", 1 - share});
      }
      auto const clock_share = counted.lowest_clock_mhz / counted.clock_mhz;
      if (clock_share < least) {
        slow.push_back({FindingCode::slow_unit, Severity::warn,
                        fmt::format("In {}, a compute unit runs at {:.0f} MHz, and the others at {:.0f}.", type,
                                    counted.lowest_clock_mhz, counted.clock_mhz),
                        replace_it, "", "", 1 - clock_share});
      }
    }
    report(std::move(slow));
  }

  /// 0 if they are not known.
  [[nodiscard]] double due_operations(Paced const& paced) const {
    auto const rule = std::ranges::find(figure_rules(), paced.type, &FigureRule::name);
    auto const peak = rule != figure_rules().end() ? rule->peak : std::nullopt;
    auto const due = peak && peak->type != nullptr ? model_.per_cycle.*peak->type : 0;
    return due == 0 && paced.is_fp32() ? least_fp32_per_cycle(device_) : due;
  }

  [[nodiscard]] std::optional<double> share_of_operations(Paced const& paced, double clock_mhz) const {
    auto const due_rate = due_operations(paced) * static_cast<double>(units()) * clock_mhz / 1000;
    if (due_rate <= 0 || paced.pace.is_lower_bound) return std::nullopt;
    return paced.pace.counted ? paced.pace.counted->per_cycle / due_operations(paced) : paced.pace.gop_per_s / due_rate;
  }

  [[nodiscard]] std::optional<double> share_of_operations(Paced const& paced) const {
    return share_of_operations(paced, paced.clock_mhz() > 0 ? paced.clock_mhz() : rated_clock());
  }

  [[nodiscard]] double least_share_of_operations(Paced const& paced) const {
    if (!paced.pace.counted) return threshold::untried_pace;
    if (!is_known_well()) return paced.is_fp32() ? threshold::untried_fp32 : threshold::untried_pace;
    return paced.is_matrix() ? threshold::known_pace : threshold::known_scalar_pace;
  }

  /// The units count only the cycles in which they have work.
  void check_rates() {
    std::vector<Finding> slow;
    for (auto const& [type, pace] : paces_) {
      if (!pace.counted) continue;
      auto const counted_rate = pace.counted->per_cycle * pace.counted->clock_mhz * static_cast<double>(units()) / 1000;
      if (pace.gop_per_s >= threshold::busy_units * counted_rate) continue;
      auto const share = pace.gop_per_s / counted_rate;
      slow.push_back(
          {FindingCode::slow_arithmetic, Severity::warn,
           fmt::format("In {}, its compute units had work for only {} of the time.", type, format_percent(share)),
           "See whether another process or virtual machine shares the GPU.", "", "", 1 - share});
    }
    report(std::move(slow));
  }

  /// Returns whether something other than its power limit has slowed the clock.
  bool check_throttling() {
    std::set<std::string> causes;
    for (auto const& paced : paces_) causes.insert(paced.pace.throttling.begin(), paced.pace.throttling.end());
    causes.erase(std::string(power_limit));
    if (causes.empty()) return false;
    // A laptop's GPU is built to give up a little.
    auto const is_slowed = [&](Paced const& paced) {
      return paced.is_fp32() && paced.clock_mhz() < threshold::untried_clock.warn * rated_clock();
    };
    bool const is_mild =
        causes == std::set{std::string(heat)} && !is_known_well() && std::ranges::none_of(paces_, is_slowed);
    assessment_.report(HealthCheck::conditions,
                       {FindingCode::throttled, is_mild ? Severity::warn : Severity::fail,
                        fmt::format("The GPU is slowed by {}.", fmt::join(causes, " and ")), see_cooling});
    return true;
  }

  [[nodiscard]] threshold::Shares clock_limits(Paced const& paced) const {
    if (is_known_well() && device_.hardware.power_limit_watts >= threshold::ample_watts) {
      return paced.is_matrix() ? threshold::known_matrix_clock : threshold::known_clock;
    }
    // The driver may not say so yet, in the types that get only a moment.
    if (paced.is_at_power_limit() || !paced.is_fp32()) return threshold::clock_at_power_limit;
    return is_known_well() ? threshold::known_clock : threshold::untried_clock;
  }

  void check_clock() {
    std::vector<Finding> low;
    for (auto const& paced : paces_) {
      if (paced.clock_mhz() <= 0 || rated_clock() <= 0) continue;
      // That has a finding of its own.
      if ((paced.is_at_power_limit() || paced.is_matrix()) && has_low_power_limit(device_)) continue;
      auto const limits = clock_limits(paced);
      // A sensor may lag behind the load, so the rate must bear it out.
      if (!paced.pace.counted && share_of_operations(paced, rated_clock()).value_or(1) >= limits.warn) continue;
      auto const share = paced.clock_mhz() / rated_clock();
      if (share >= limits.warn) continue;
      low.push_back({FindingCode::low_clock, severity_of(share, limits),
                     fmt::format("In {} its clock is {:.0f} MHz{}, which is {} of the {:.0f} that it is made for.",
                                 paced.type, paced.clock_mhz(), paced.is_at_power_limit() ? " at its power limit" : "",
                                 format_percent(share), rated_clock()),
                     "See whether someone has set the clock (nvidia-smi -q -d CLOCK, or amd-smi). If not, and a reset "
                     "leaves it low, have the GPU and its power supply checked.",
                     "", "", 1 - share});
    }
    report(std::move(low));
  }

  DeviceInfo const& device_;
  Model const& model_;
  SelfTest const& test_;
  Assessment& assessment_;
  std::vector<Paced> paces_;
};

/// The paces that a survey's cases show.
SelfTest paces_of_cases(Evidence const& evidence) {
  SelfTest shown;
  auto const add = [&](std::string const& type, Result const& result, std::optional<CountedPace> counted) {
    Pace const pace{.gop_per_s = result.gop_per_s().value_or(0),
                    .counted = counted,
                    .is_lower_bound = basis_of(result) == Basis::lower_bound};
    shown.units.push_back({.type = type, .pace = pace});
  };
  auto const is_counted = [](Result const& result) { return metric_or_zero(result, matrix_metric::per_cycle) > 0; };
  for (auto const* result : filter(evidence.measured, is_counted)) {
    add(std::string(matrix_prefix) + axis_or<std::string>(*result, "type", "fp16"), *result,
        CountedPace{metric_or_zero(*result, matrix_metric::per_cycle), metric_or_zero(*result, matrix_metric::clock)});
  }

  // A power limit would explain any other rate: one that was lowered, or any under a sustained load.
  if (has_low_power_limit(evidence.device)) return shown;
  for (auto const& rule : figure_rules()) {
    if (!rule.peak || rule.model || rule.source.matrix_load == MatrixLoad::sustained) continue;
    auto const results = filter(evidence.measured, [&](Result const& result) { return rule.is_judged_by(result); });
    if (results.empty()) continue;
    if (auto const& best = *rule.best_founded(results); !is_counted(best)) add(std::string(rule.name), best, {});
  }
  return shown;
}

}  // namespace

bool has_low_power_limit(DeviceInfo const& device) {
  auto const& hardware = device.hardware;
  // Beside a Grace CPU, a GPU's limit is its share of the module's.
  if (!hardware.power_limit_watts || model_of(device).attachment != Attachment::pcie) return false;
  return *hardware.power_limit_watts < threshold::power_limit * hardware.default_power_limit_watts.value_or(0);
}

void pace(Evidence const& evidence, Assessment& assessment) {
  if (evidence.device.kind == DeviceKind::cpu) return;
  for (auto const* test : evidence.self_tests) PaceCheck(evidence, *test, assessment).run();
  auto const of_cases = paces_of_cases(evidence);
  PaceCheck(evidence, of_cases, assessment).check_operations();
  if (!has_low_power_limit(evidence.device)) return;
  auto const& hardware = evidence.device.hardware;
  assessment.report(
      HealthCheck::conditions,
      {FindingCode::low_power_limit, Severity::warn,
       fmt::format("Its power limit is {:.0f} W, where its default is {:.0f}. That lowers its clock under "
                   "a full load.",
                   hardware.power_limit_watts.value_or(0), hardware.default_power_limit_watts.value_or(0)),
       "Unless that is meant, see what has set it (nvidia-smi -q -d POWER)."});
}

}  // namespace ferry::check
