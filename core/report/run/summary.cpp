#include "report/run/summary.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/ranges.h>

#include "report/run/misalignment.hpp"
#include "report/run/tables.hpp"
#include "results/common_setting.hpp"

namespace ferry {
namespace {

/// More would not fit beside each other.
constexpr std::size_t most_side_by_side = 3;

std::string device_of(Result const& result) { return result.device; }

void add_device_heading(Document& document, DeviceIndex const& devices, std::string const& id) {
  auto const* device = devices.find(id);
  document.emplace_back(doc::Heading{device != nullptr ? describe(*device) : id});
  if (auto const place = device != nullptr ? describe_place(*device) : ""; !place.empty()) {
    document.emplace_back(doc::Paragraph{place});
  }
}

bool is_on_copy_curve(Result const& result) {
  auto const twin = as_twin(result.name);
  bool const plain = find_axis(result.axes, "method") != nullptr && method_of(result) == Method::driver;
  return twin && twin->aligned && plain && find_axis(result.axes, "depth") == nullptr;
}

bool is_on_cache_sweep(Result const& result) {
  bool const reads = is_kind(result, CaseKind::memory_read) || is_kind(result, CaseKind::read_latency);
  return reads && is_plain_form(result) && memory_of(result).value_or(MemoryKind::device) == MemoryKind::device;
}

/// Of each sweep through the caches, only the largest working set is left. Levels and charts stand for the rest.
Results with_sweeps_cut_short(Results const& results) {
  std::set<Result const*> left_out;
  auto const sweep_of = [](Result const& result) { return std::pair(result.device, result.name); };
  for (auto const& sweep : group_by(filter(results, is_on_cache_sweep), sweep_of)) {
    left_out.insert(sweep.begin(), sweep.end());
    left_out.erase(std::ranges::max(sweep, {}, [](Result const* result) { return stated_size(*result); }));
  }
  return filter(results, [&](Result const& result) { return !left_out.contains(&result); });
}

void add_levels(Document& document, Tables& tables, Results const& results, Analysis const& analysis) {
  for (auto const& own : group_by(results, device_of)) {
    auto const levels = analysis.memory_levels.find(own[0]->device);
    if (levels == analysis.memory_levels.end()) continue;
    document.emplace_back(doc::Heading{"Caches and memory of " + own[0]->device});
    tables.add_levels(levels->second);
  }
}

/// Removes those that are wanted from `results`, and returns them.
Results take_out(Results& results, std::function<bool(Result const&)> const& wanted) {
  auto taken = filter(results, wanted);
  results = filter(results, std::not_fn(wanted));
  return taken;
}

void add_survey(Document& document, Tables& tables, Results const& results, Analysis const& analysis, RateUnit unit) {
  auto rest = with_sweeps_cut_short(results);
  auto const curve = take_out(rest, is_on_copy_curve);
  auto const arithmetic = take_out(rest, [](Result const& result) { return is_kind(result, CaseKind::arithmetic); });
  auto const mixed = take_out(rest, [](Result const& result) { return is_kind(result, CaseKind::mixed); });

  bool const one_table = group_by(results, device_of).size() == 1;
  for (auto const& part : group_by(curve, [&](Result const& result) { return one_table ? "" : result.name; })) {
    document.emplace_back(
        doc::Heading{fmt::format("{} by size, in {}", one_table ? "Copies" : part[0]->name, name_of(unit))});
    tables.add_curve(part);
  }
  if (!rest.empty()) document.emplace_back(doc::Heading{"Other ways to move data"});
  tables.add_side_by_side(rest);
  add_levels(document, tables, results, analysis);
  if (!arithmetic.empty()) document.emplace_back(doc::Heading{"Arithmetic"});
  tables.add_side_by_side(arithmetic);
  if (mixed.empty()) return;
  document.emplace_back(doc::Heading{mixed[0]->name + " by intensity, in operations a byte"});
  tables.add_curve(mixed, "intensity");
}

void add_raw_samples(Document& document, Results const& results) {
  for (auto const* result : filter(results, [](Result const& each) { return !each.raw_samples.empty(); })) {
    std::vector<double> values(result->raw_samples.size());
    std::ranges::transform(result->raw_samples, values.begin(), &Nanoseconds::count);
    document.emplace_back(doc::Heading{"Samples of " + describe(*result) + ", in ns"});
    document.emplace_back(doc::Paragraph{fmt::format("{:.10g}", fmt::join(values, " "))});
  }
}

void add_remarks(Document& document, Context const& context) {
  if (!context.labels.empty()) document.emplace_back(doc::Paragraph{"Labels: " + describe_labels(context)});
  if (!context.imported_from.empty()) {
    document.emplace_back(doc::Paragraph{"Imported from " + context.imported_from + ", which gives no intervals."});
  }
  for (auto const& note : context.notes) document.emplace_back(doc::Paragraph{note});
  if (context.trouble) document.emplace_back(doc::Paragraph{context.trouble->message, doc::Tone::bad});
}

void add_troubles(Document& document, Report const& report) {
  for (auto const status : {Status::skipped, Status::failed}) {
    auto const groups = group_by(results_with(report, status), [](Result const& result) { return result.reason; });
    if (!groups.empty()) document.emplace_back(doc::Heading{status == Status::failed ? "Failed" : "Skipped"});
    for (auto const& same : groups) {
      std::set<std::string> others;
      for (auto const* result : std::span(same).subspan(1)) others.insert(result->name);
      bool const one_case = others.size() == others.count(same[0]->name);
      auto more = others.empty() ? "" : fmt::format(", and {} more", same.size() - 1);
      if (!one_case) more += fmt::format(" of {}", fmt::join(others, ", "));
      document.emplace_back(doc::Paragraph{fmt::format("{}{}: {}", describe(*same[0]), more, same[0]->reason),
                                           status == Status::failed ? doc::Tone::bad : doc::Tone::plain});
    }
  }
}

}  // namespace

Document summarise(Report const& report, Analysis const& analysis, RateUnit unit) {
  Document document;
  DeviceIndex const devices(report);
  Tables tables(document, devices, unit);
  auto const measured = results_with(report, Status::ok);
  auto const paired = [](Result const& result) { return !result.peer.empty(); };
  auto const single = filter(measured, std::not_fn(paired));
  auto const by_device = group_by(single, device_of);

  bool const together = by_device.size() > 1 && by_device.size() <= most_side_by_side;
  for (auto const& results : together ? std::vector<Results>{single} : by_device) {
    for (auto const& own : group_by(results, device_of)) add_device_heading(document, devices, own[0]->device);
    if (report.context.survey) {
      add_survey(document, tables, results, analysis, unit);
      continue;
    }
    if (together) {
      tables.add_side_by_side(results);
    } else {
      tables.add_details(results);
    }
    add_levels(document, tables, results, analysis);
  }
  if (single.empty()) {
    for (auto const& device : report.devices) add_device_heading(document, devices, device.id);
  }
  tables.add_matrices(filter(measured, paired));
  tables.add_footnotes();
  add_remarks(document, report.context);
  add_misalignment(document, report, analysis.misalignments);
  return document;
}

Document close_summary(Report const& report) {
  Document document;
  add_troubles(document, report);
  for (auto const& burn_in : report.burn_ins) {
    if (burn_in.failure.empty()) continue;
    auto const text = fmt::format("The burn-in of {} failed: {}", burn_in.device, burn_in.failure);
    document.emplace_back(doc::Paragraph{text, doc::Tone::bad});
  }
  add_raw_samples(document, results_with(report, Status::ok));
  if (!report.complete) document.emplace_back(doc::Heading{"Incomplete: the run ended before all its cases had."});
  return document;
}

}  // namespace ferry
