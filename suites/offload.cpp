#include "analysis/roofline/offload.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <ferry/offload.hpp>
#include <ferry/record.hpp>
#include <ferry/roofline.hpp>
#include <ferry/suites.hpp>

#include "results/describe.hpp"
#include "results/query.hpp"
#include "survey.hpp"

namespace ferry {
namespace {

Nanoseconds kernel_time(Roofline const& roofline, Job const& job) {
  return Nanoseconds(time_for(roofline, static_cast<double>(job.bytes_in), static_cast<double>(job.bytes_out),
                              static_cast<double>(job.operations)));
}

BreakEven chosen_pair(Report const& report, std::string const& selector) {
  auto const pairs = break_evens(report);
  std::vector<std::string> ids(pairs.size());
  std::ranges::transform(pairs, ids.begin(), &BreakEven::device);
  auto const chosen = choose_one_device(report, ids, selector);
  if (!chosen) {
    throw UsageError(fmt::format("an offload model needs a survey of {} and of its host's CPU device",
                                 selector.empty() ? "a GPU" : selector));
  }
  return *std::ranges::find(pairs, *chosen, &BreakEven::device);
}

}  // namespace

OffloadModel::OffloadModel(CostModel copies, Roofline device, Roofline host)
    : copies_(std::move(copies)), device_(std::move(device)), host_(std::move(host)) {}

OffloadModel OffloadModel::calibrate(std::shared_ptr<Device> const& device, std::shared_ptr<Device> const& host) {
  if (!device || !host) throw UsageError("there is no device to measure");
  if (device->info().kind == DeviceKind::cpu || host->info().kind != DeviceKind::cpu) {
    throw UsageError("an offload model needs a GPU, and then the host's CPU device");
  }
  auto group = suites::everything();
  group.survey = suites::roofs;
  auto const report = record(group, {device, host}, {}, {.max_time = Seconds(0.2)});
  for (auto const& result : report.results) {
    if (result.status != Status::ok) throw Error(describe(result) + ": " + result.reason);
  }
  return from(report);
}

OffloadModel OffloadModel::from(Report const& report, std::string const& device) {
  auto const pair = chosen_pair(report, device);
  auto const all = rooflines(report);
  auto const roofline_of = [&](std::string const& id) { return *std::ranges::find(all, id, &Roofline::device); };
  return {CostModel::from(report, pair.device), roofline_of(pair.device), roofline_of(pair.host)};
}

Nanoseconds OffloadModel::on_device(Job const& job) const {
  auto const over = copies_.predict(Direction::upload, job.bytes_in, job.memory);
  auto const back = copies_.predict(Direction::download, job.bytes_out, job.memory);
  return over + kernel_time(device_, job) + back;
}

Nanoseconds OffloadModel::on_host(Job const& job) const { return kernel_time(host_, job); }

std::optional<double> OffloadModel::break_even(MemoryKind memory) const {
  std::optional<double> link;
  if (memory == MemoryKind::pinned) link = device_.link_gb_per_s;
  if (memory == MemoryKind::pageable) link = device_.pageable_link_gb_per_s;
  if (!link) throw Unsupported(fmt::format("the model has no large copies of {} memory", to_string(memory)));
  return ferry::break_even(device_, *link, host_);
}

}  // namespace ferry
