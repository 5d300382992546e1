#include "analysis/doctor/samples.hpp"

#include <algorithm>

#include <boost/container_hash/hash.hpp>

#include "analysis/doctor/peer_matrix.hpp"
#include "base/quantity.hpp"
#include "results/burn_in.hpp"
#include "results/common_setting.hpp"

namespace ferry::check {
namespace {

std::size_t hash_of(auto const&... parts) {
  std::size_t hash = 0;
  (boost::hash_combine(hash, std::hash<std::remove_cvref_t<decltype(parts)>>()(parts)), ...);
  return hash;
}

std::size_t setting_of(Result const& result, DeviceInfo const& device) {
  // A sum, since the order of the axes means nothing.
  std::size_t axes = 0;
  for (auto const& [name, value] : result.axes) axes += hash_of(name, value);
  return hash_of(axes, result.clock, result.by_commands, device.backend, device.platform);
}

bool is_in_doubt(DeviceInfo const& device) {
  return device.kind == DeviceKind::cpu || device.other_processes.value_or(0) != 0;
}

bool is_a_link_rate(FigureRule const& rule) { return rule.needs_link() && rule.source.size == FigureRule::Size::large; }

bool has_a_judge(CaseKind kind) {
  bool const has_own_check = kind == CaseKind::duplex || kind == CaseKind::all_devices || kind == CaseKind::batch;
  return has_own_check || std::ranges::any_of(figure_rules(), [&](FigureRule const& rule) {
           return !rule.is_of_burn_in() && rule.source.meaning.kind == kind;
         });
}

Results judged_among(Results const& results, FigureRule const& rule) {
  return filter(results, [&](Result const& result) {
    bool const is_no_link = goes_through_host(result) || (rule.peers.value().by_host && result.peer == result.device);
    return rule.is_judged_by(result) && !is_no_link;
  });
}

JudgedDevice::Reading reading_of(FigureRule const& rule, double value, DeviceInfo const& device) {
  return {rule.name, rule.unit, value, rule.value_at_peak(device)};
}

/// The scorecard's figure, where there is one. The peak says nothing of any other.
JudgedDevice::Reading product_to_show(FigureRule const& rule, Results const& measured, DeviceInfo const& device) {
  auto const plain = filter(measured, [&](Result const& result) { return rule.admits(result); });
  auto const& best = *rule.best_founded(plain.empty() ? measured : plain);
  auto reading = reading_of(rule, rule.value_of(best), device);
  reading.is_lower_bound = basis_of(best) == Basis::lower_bound;
  if (plain.empty() || reading.is_lower_bound) reading.peak.reset();
  return reading;
}

/// The best at the size that says most: the largest, but the smallest for a small copy.
JudgedDevice::Reading reading_to_show(FigureRule const& rule, Results const& measured, DeviceInfo const& device) {
  if (rule.needs_matrix_units()) return product_to_show(rule, measured, device);
  auto const rank = [&](Result const* result) {
    auto const size = static_cast<double>(stated_size(*result));
    return std::pair(rule.source.size == FigureRule::Size::small ? -size : size,
                     as_speed(rule, rule.value_of(*result)));
  };
  return reading_of(rule, rule.value_of(*std::ranges::max(measured, {}, rank)), device);
}

/// Over the periods from `first` until `last`, or 0 if they are too short.
double mean_in(BurnIn const& burn_in, FigureRule::Source const& source, std::size_t first, std::size_t last) {
  double sum = 0;
  Seconds time{};
  auto start = first == 0 ? Seconds{} : burn_in.periods[first - 1].end;
  for (auto const& period : std::span(burn_in.periods).subspan(first, last - first)) {
    auto const length = period.end - std::exchange(start, period.end);
    if (is_stepping(period.rest, length)) continue;
    if (source.load && period.loads.contains(*source.load)) {
      sum += period.loads.at(*source.load).amount / 1e9 * (length / (length - period.rest));
    } else if (source.sensor && period.sensors.contains(*source.sensor)) {
      sum += period.sensors.at(*source.sensor) * length.count();
    } else {
      continue;
    }
    time += length;
  }
  return time >= threshold::shortest_stretch ? sum / time.count() : 0;
}

/// A good start must not make up for a bad end.
double mean_of_worst_third(BurnIn const& burn_in, FigureRule::Source const& source) {
  auto const periods = burn_in.periods.size();
  auto worst = mean_in(burn_in, source, 0, periods);
  for (std::size_t third = 0; third < 3; ++third) {
    auto const mean = mean_in(burn_in, source, periods * third / 3, periods * (third + 1) / 3);
    if (mean > 0) worst = std::min(worst, mean);
  }
  return worst;
}

}  // namespace

void Samples::keep(Sample const& sample) {
  if (std::ranges::count(samples_, sample) == 0) samples_.push_back(sample);
}

void Samples::show(FigureRule const& rule, JudgedDevice::Reading const& reading) {
  auto const known = std::ranges::find(readings_, rule.name, &JudgedDevice::Reading::figure);
  if (known == readings_.end()) {
    readings_.push_back(reading);
  } else if (as_speed(rule, reading.value) < as_speed(rule, known->value)) {
    *known = reading;
  }
}

std::vector<JudgedDevice::Reading> Samples::readings() const {
  auto sorted = readings_;
  std::ranges::sort(sorted, {}, [](auto const& reading) { return &figure_rule(reading.figure); });
  return sorted;
}

void Samples::add_link_rates(Evidence const& evidence) {
  for (auto const& rule : figure_rules()) {
    if (!is_a_link_rate(rule)) continue;
    auto const copies = large_copies(evidence.measured, rule.source.meaning.direction.value());
    if (copies.empty()) continue;
    show(rule, reading_of(rule, rate_of(fastest(copies)), evidence.device));

    // A kernel's copy is not like the driver's, which most runs have.
    auto const by_driver = filter(copies, [](Result const& copy) { return method_of(copy) != Method::kernel; });
    // From there on, the size makes no difference to a link's rate.
    auto const size = largest_size(copies) < 64 * MiB ? largest_size(copies) : 0;
    keep({.figure = &rule,
          .setting = hash_of(by_driver.empty(), size),
          .value = rate_of(fastest(by_driver.empty() ? copies : by_driver)),
          .in_doubt = is_in_doubt(evidence.device)});
  }
}

void Samples::add_results(DeviceInfo const& device, Results const& own, Results const& on_host) {
  std::multimap<CaseKind, Result const*> by_kind;
  for (auto const* result : own) {
    auto const kind = meaning_of(result->name).kind;
    by_kind.emplace(kind, result);
    if (result->status == Status::ok && !has_a_judge(kind)) unjudged_cases_.insert(result->name);
  }

  for (auto const& rule : figure_rules()) {
    if (!rule.peers || is_a_link_rate(rule)) continue;
    Results of_kind;
    auto const [first, last] = by_kind.equal_range(rule.source.meaning.kind);
    for (auto entry = first; entry != last; ++entry) of_kind.push_back(entry->second);

    auto const has_value = [&](Result const& result) {
      return result.status == Status::ok && rule.value_of(result) > 0;
    };
    auto const judged = judged_among(of_kind, rule);
    auto const measured = filter(judged, has_value);
    if (measured.empty()) {
      // A hole in a matrix has a finding of its own.
      if (!judged.empty() && !rule.peers->by_host) keep({.figure = &rule});
      continue;
    }
    show(rule, reading_to_show(rule, measured, device));

    std::map<std::size_t, double> best;
    for (auto const* result : rule.peers->by_host ? filter(judged_among(on_host, rule), has_value) : measured) {
      auto const value = rule.value_of(*result);
      auto& known = best.try_emplace(setting_of(*result, device), value).first->second;
      if (as_speed(rule, value) > as_speed(rule, known)) known = value;
    }
    for (auto const& [setting, value] : best) keep({&rule, setting, value, is_in_doubt(device)});
  }
}

void Samples::add_burn_in(DeviceInfo const& device, BurnIn const& burn_in) {
  // A device that has one load or type fewer gives the others more.
  auto const setting =
      hash_of(burn_in.planned.count(), burn_in.skipped.size(), burn_in.types.size(), device.backend, device.platform);
  for (auto const& rule : figure_rules()) {
    auto const value = rule.is_of_burn_in() ? mean_of_worst_third(burn_in, rule.source) : 0;
    if (value <= 0) continue;
    show(rule, reading_of(rule, value, device));
    keep({&rule, setting, value, is_in_doubt(device)});
  }
}

}  // namespace ferry::check
