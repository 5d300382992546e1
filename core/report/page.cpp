#include "report/page.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "report/summary.hpp"
#include "results/link.hpp"
#include "results/query.hpp"
#include "results/time_fields.hpp"

namespace ferry {
namespace {

using doc::Chart;

/// As many as have colours that can be told apart.
constexpr std::size_t most_series = 8;
constexpr std::size_t most_cards = 6;

std::uint64_t size_of(Result const& result) { return axis_or<std::uint64_t>(result, "size", result.bytes.value_or(0)); }

/// Those that are not empty.
std::string join_given(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, separator));
}

class Page {
 public:
  Page(Report const& report, RateUnit unit) : report_(report), unit_(unit) {}

  [[nodiscard]] Document opening() const {
    auto const& context = report_.context;
    std::vector const facts{context.host, context.date,
                            context.ferry_version.empty() ? "" : "Ferry " + context.ferry_version, context.command};
    Document document;
    for (auto const& own : group_by(measured_, [](Result const& result) { return result.device; })) {
      auto const* const device = devices_.find(own[0]->device);
      document += {doc::Heading{device != nullptr ? describe(*device) : own[0]->device}, cards(own)};
    }
    document.emplace_back(doc::Paragraph{join_given(facts, " · ")});
    return document;
  }

  [[nodiscard]] Document charts() const {
    Document document{doc::Heading{"Charts"}};
    for (auto const& one_case : group_by(timed_, [](Result const& result) { return result.name; })) {
      add_sweep(document, one_case, "size", true);
    }
    for (auto const& one_case : group_by(timed_, [](Result const& result) { return result.name; })) {
      add_sweep(document, one_case, "size", false);
      add_sweep(document, one_case, "offset", true);
    }
    add_distributions(document);
    return document.size() > 1 ? document : Document{};
  }

 private:
  /// The fastest of the largest, for each kind of copy that people ask about first.
  [[nodiscard]] doc::Cards cards(Results const& results) const {
    auto const title = [](Result const& result) -> std::pair<int, std::string> {
      auto const copy = as_host_copy(result);
      if (!copy || !copy->aligned) {
        bool const common = is_kind(result, CaseKind::device_copy) || is_kind(result, CaseKind::launch_latency);
        return {common ? 1 : 3, result.name};
      }
      std::string const direction(name_of(copy->direction));
      if (memory_of(result) != MemoryKind::pageable) return {0, direction};
      if (copy->method == Method::tuned) return {2, direction + ", pageable, tuned"};
      return {1, direction + ", pageable"};
    };
    auto groups = group_by(results, title);
    std::ranges::stable_sort(groups, {}, [&](Results const& group) { return title(*group[0]).first; });
    groups.resize(std::min(groups.size(), most_cards + (report_.context.survey ? 2 : 0)));
    doc::Cards cards;
    for (auto const& group : groups) {
      auto const& best = **std::ranges::max_element(
          group, {}, [](Result const* each) { return std::pair(size_of(*each), each->gb_per_s()); });
      auto const share = share_of_link(best, devices_);
      std::vector const notes{format_spread(best), share ? format_percent(*share) + " of the link" : "",
                              describe_axes(best.axes)};
      cards.cards.push_back({title(best).second, headline(best, unit_), join_given(notes, " · ")});
    }
    return cards;
  }

  [[nodiscard]] std::string series_name(Result const& result, Axes const& axes) const {
    return join_given({report_.devices.size() > 1 ? result.device : "", describe_axes(axes),
                       result.peer.empty() ? "" : "to " + result.peer},
                      ", ");
  }

  [[nodiscard]] Chart::Dot dot(Result const& result, std::string const& axis, bool as_rate) const {
    auto const time = result.time.value_or(Times{});
    auto const value = [&](Nanoseconds each) {
      return as_rate ? in_unit(static_cast<double>(result.bytes.value_or(0)) / each.count(), unit_) : each.count();
    };
    auto const x = axis_or<std::uint64_t>(result, axis, 0);
    Chart::Dot dot{static_cast<double>(x), value(time.p50),
                   fmt::format("{}: {} {}", format_axis(axis, x),
                               as_rate ? headline(result, unit_) : format_time(time.p50), format_spread(result))};
    if (auto const share = share_of_link(result, devices_)) dot.hint += ", " + format_percent(*share) + " of the link";
    if (time.interval && time.interval->low.count() > 0)
      dot.range = {value(time.interval->low), value(time.interval->high)};
    return dot;
  }

  void add_sweep(Document& document, Results const& results, std::string const& axis, bool as_rate) const {
    bool const by_size = axis == "size";
    if (!results[0]->bytes && by_size && as_rate) return;
    as_rate &= results[0]->bytes.has_value();
    Chart chart{fmt::format("{}: {} by {}", results[0]->name, as_rate ? "bandwidth" : "time", axis),
                {axis, by_size ? Chart::Scale::size : Chart::Scale::linear},
                {as_rate ? std::string(name_of(unit_)) : "time",
                 as_rate ? (by_size ? Chart::Scale::log : Chart::Scale::linear) : Chart::Scale::time}};
    auto const* const device = devices_.find(results[0]->device);
    if (auto const link = device != nullptr ? loaded_link(*device) : std::nullopt;
        link && as_rate && by_size && as_host_copy(*results[0])) {
      chart.level = {in_unit(ceiling_of(*link).value_or(0), unit_), describe(*link)};
    }
    std::vector<Chart::Series> lines;
    for (auto const& line : group_by(results, [&](Result const& each) {
           return std::tuple(each.device, each.peer, each.clock, without(each.axes, axis));
         })) {
      if (line.size() < (by_size ? 2 : 3)) continue;
      auto& series = lines.emplace_back(Chart::Series{series_name(*line[0], without(line[0]->axes, axis))});
      for (auto const* result : line) series.dots.push_back(dot(*result, axis, as_rate));
      std::ranges::sort(series.dots, {}, &Chart::Dot::x);
    }
    for (auto const& line : lines) {
      chart.series.push_back(line);
      if (chart.series.size() != most_series && &line != &lines.back()) continue;
      document.emplace_back(chart);
      chart.series.clear();
    }
  }

  /// Of the shortest operations, where the tail matters most.
  void add_distributions(Document& document) const {
    auto quick = filter(timed_, [](Result const& result) {
      // Those whose sample is one operation, not many small ones.
      return result.samples > 1 && !is_kind(result, CaseKind::read_latency) &&
             result.bytes.value_or(0) == size_of(result);
    });
    if (quick.empty()) quick = filter(timed_, [](Result const& result) { return result.samples > 1; });
    std::ranges::stable_sort(quick, {}, [](Result const* result) { return size_of(*result); });
    if (quick.empty()) return;
    auto const smallest = std::ranges::find_if(quick, [](Result const* result) { return size_of(*result) != 0; });
    if (smallest != quick.end())
      std::erase_if(quick, [most = size_of(**smallest)](Result const* result) { return size_of(*result) > most; });
    quick.resize(std::min(quick.size(), most_series));

    Chart chart{"Latency distributions",
                {"percentile", Chart::Scale::linear, {"min", "25", "50", "75", "90", "99", "99.9", "max"}},
                {"time", Chart::Scale::time}};
    for (auto const* result : quick) {
      auto& series = chart.series.emplace_back(Chart::Series{result->name + ' ' + series_name(*result, result->axes)});
      for (std::size_t i = 0; i < chart.x.names.size(); ++i) {
        auto const time = time_fields.at(i).of(*result).value_or(0);
        series.dots.push_back({static_cast<double>(i), time,
                               fmt::format("{}: {}", time_fields.at(i).name, format_time(Nanoseconds(time)))});
      }
    }
    document.emplace_back(chart);
  }

  Report const& report_;
  RateUnit unit_;
  DeviceIndex devices_{report_};
  Results measured_ = results_with(report_, Status::ok);
  Results timed_ = filter(measured_, [](Result const& result) { return result.time && result.time->p50.count() > 0; });
};

}  // namespace

Document page_of(Report const& report, Document const& judgement, RateUnit unit) {
  Page const page(report, unit);
  auto document = page.opening();
  document += judgement;
  document += page.charts();
  return document += summarise(report, unit);
}

}  // namespace ferry
