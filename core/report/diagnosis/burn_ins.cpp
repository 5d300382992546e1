#include "report/diagnosis/burn_ins.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "report/drawing/wording.hpp"
#include "results/burn_in.hpp"

namespace ferry {
namespace {

/// Times and values.
using Course = std::vector<std::pair<Seconds, double>>;

/// Something that a burn-in records over time.
struct Quantity {
  std::string name;
  std::string unit;
  std::function<Course(BurnIn const&)> course;
};

Quantity rate_under(Load load, RateUnit unit) {
  bool const bytes = load != Load::arithmetic;
  return {std::string(name_of(load)), bytes ? std::string(name_of(unit)) : "GOP/s", [=](BurnIn const& burn_in) {
            Course course;
            for (auto const& span : spans_of(burn_in, load)) {
              course.emplace_back(span.end, bytes ? in_unit(span.rate(), unit) : span.rate());
            }
            return course;
          }};
}

Quantity reading_of(Sensor sensor, std::string name, std::string unit) {
  return {std::move(name), std::move(unit), [=](BurnIn const& burn_in) {
            Course course;
            for (auto const& period : burn_in.periods) {
              if (period.sensors.contains(sensor)) course.emplace_back(period.end, period.sensors.at(sensor));
            }
            return course;
          }};
}

/// The median, with the least and the most, under a steady load.
std::string describe_course(Course course, BurnIn const& burn_in) {
  Seconds start{};
  for (auto const& period : burn_in.periods) {
    if (!is_stepping(period.rest, period.end - std::exchange(start, period.end))) continue;
    std::erase_if(course, [&](auto const& point) { return point.first == period.end; });
  }
  if (course.empty()) return "";
  std::ranges::sort(course, {}, &Course::value_type::second);
  return fmt::format("{} ({} to {})", format_figure(course[course.size() / 2].second),
                     format_figure(course.front().second), format_figure(course.back().second));
}

std::string describe_patterns(BurnIn const& burn_in) {
  if (burn_in.pattern_cycles == 0) return "";
  auto const kept =
      burn_in.retention > Seconds{} ? ", and a part kept its bits for " + format_duration(burn_in.retention) : "";
  return fmt::format(" The memory had {} of all patterns{}.", counted(burn_in.pattern_cycles, "cycle"), kept);
}

std::string describe_burn_in(BurnIn const& burn_in) {
  std::uint64_t round_trips = 0;
  Seconds longest{};
  for (auto const& period : burn_in.periods) {
    for (auto const& [load, progress] : period.loads) {
      if (load == Load::link) round_trips += progress.rounds;
      longest = std::max(longest, progress.longest_round);
    }
  }
  return fmt::format(
      "{}: {}; {} copies over the link and {} of memory, {}; the longest round took {}.{}", burn_in.device,
      format_duration(elapsed_in(burn_in)), 2 * round_trips, format_rough_size(burn_in.memory_bytes),
      burn_in.failure.empty() ? "all verified" : "until it failed", format_time(longest), describe_patterns(burn_in));
}

doc::Chart chart_of(Quantity const& quantity, std::vector<BurnIn> const& burn_ins) {
  bool const in_minutes = burn_ins.front().planned > Seconds(180);
  doc::Chart chart{"Burn-in: " + quantity.name, {in_minutes ? "minutes" : "seconds"}, {quantity.unit}};
  for (auto const& burn_in : burn_ins) {
    doc::Chart::Series series{burn_in.device};
    for (auto const& [time, value] : quantity.course(burn_in)) {
      series.dots.push_back({time.count() / (in_minutes ? 60 : 1), value,
                             fmt::format("{} {} at {}", format_figure(value), quantity.unit, format_duration(time))});
    }
    if (!series.dots.empty()) chart.series.push_back(std::move(series));
  }
  return chart;
}

}  // namespace

Document draw_burn_ins(Report const& run, RateUnit unit) {
  if (run.burn_ins.empty()) return {};
  std::vector const quantities{rate_under(Load::link, unit),
                               rate_under(Load::memory, unit),
                               rate_under(Load::arithmetic, unit),
                               reading_of(Sensor::temperature, "temperature", "°C"),
                               reading_of(Sensor::power, "power", "W"),
                               reading_of(Sensor::clock, "clock", "MHz"),
                               reading_of(Sensor::memory_clock, "memory clock", "MHz")};
  Document document{doc::Heading{"Burn-in"}};
  doc::Table table{{{"all at once"}, {"device"}, {"median (least to most)"}}};
  Document charts;
  for (auto const& burn_in : run.burn_ins) document.emplace_back(doc::Paragraph{describe_burn_in(burn_in)});
  for (auto const& quantity : quantities) {
    for (auto const& burn_in : run.burn_ins) {
      auto const figures = describe_course(quantity.course(burn_in), burn_in);
      if (!figures.empty()) table.rows.push_back({quantity.name + ", " + quantity.unit, burn_in.device, figures});
    }
    if (auto chart = chart_of(quantity, run.burn_ins); !chart.series.empty()) charts.emplace_back(std::move(chart));
  }
  if (!table.rows.empty()) document.emplace_back(std::move(table));
  return document += charts;
}

}  // namespace ferry
