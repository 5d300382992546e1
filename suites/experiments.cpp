#include "experiments.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include <fmt/ranges.h>

#include <ferry/suites.hpp>

#include "base/pages.hpp"
#include "base/quantity.hpp"
#include "measure/topology/background.hpp"
#include "measure/topology/numa.hpp"
#include "methods.hpp"
#include "results/query.hpp"

namespace ferry::suites {
namespace {

Buffer register_pages(Device& device, PageSize pages, std::uint64_t size) {
  auto const preference = prefer_pages(pages);
  auto const before = bytes_in_huge_pages();
  auto buffer = device.allocate(MemoryKind::registered, size);
  if (pages == PageSize::huge && bytes_in_huge_pages() < before + size / 2) {
    throw Unsupported("Linux gave no transparent huge pages");
  }
  return buffer;
}

/// The trial's own memory has whatever pages Linux likes, so the data goes through a buffer of this case's.
void copy_with_pages(Direction direction, Trial& trial) {
  auto const size = trial.number("size");
  auto const pages = trial.choice("pages") == "huge" ? PageSize::huge : PageSize::small;
  auto const host = trial.keep([&] { return register_pages(trial.device(), pages, size); }).view();
  auto const payload = trial.payload(MemoryKind::device, size);
  auto const target = trial.destination(MemoryKind::device, size);
  Ends const down{payload, host};
  Ends const up{host, target};

  if (direction == Direction::upload) trial.queue().copy(down.source, down.target);
  trial.measure({copy_lane(trial, Method::driver, direction == Direction::upload ? up : down)});
  if (direction == Direction::download) trial.queue().copy(up.source, up.target);
  trial.expect_equal(payload, target);
}

Case pages_case(Direction direction) {
  return {
      .name = case_name({CaseKind::pages, direction}),
      .run = std::bind_front(copy_with_pages, direction),
      .axes = {
          Axis::bytes("size", "64MiB"), {"pages", Axis::Kind::choice, "small,huge", {"small", "huge"}}, depth_axis()}};
}

/// Threads that wait for a CPU would make the host's memory look slow.
unsigned free_cpus(Background const& background) {
  constexpr double most = 16;
  auto const idle = std::thread::hardware_concurrency() - background.busy_cpus.value_or(0);
  return static_cast<unsigned>(std::clamp(std::min<double>(std::round(idle), usable_cpus()), 1.0, most));
}

std::vector<Selection> experiments_for(std::uint64_t large, Direction slower, Background const& background) {
  auto const size = std::to_string(large);
  auto const one_way = [&](CaseKind kind) { return std::vector{case_name({kind, slower})}; };
  std::vector<Selection> parts{
      {{"*:aligned"}, {{"size", size}, {"memory", "pinned"}}, 2},
      {one_way(CaseKind::host_copy), {{"size", size}, {"memory", "pinned"}, {"method", "kernel"}}},
      {one_way(CaseKind::pages), {{"size", size}}},
      // A buffer that fits the part of the CPU's cache into which a link may write.
      {{"*:pages"}, {{"size", "4MiB"}, {"pages", "small"}, {"depth", "16"}}},
      {{"host:copy"}, {{"size", std::to_string(2 * large)}, {"threads", fmt::format("1,{}", free_cpus(background))}}},
      {{"latency:launch"}, {}, 0.5},
  };
  if (auto const nodes = numa_nodes(); nodes.size() > 1) {
    auto const all = fmt::to_string(fmt::join(nodes, ","));
    parts.push_back({one_way(CaseKind::host_copy), {{"size", size}, {"memory", "pinned"}, {"numa", all}}, 0.5});
  }
  return parts;
}

}  // namespace

void investigate(Recorder& recorder, std::shared_ptr<Device> const& device, std::uint64_t size, Direction slower) {
  auto const& facts = device->info();
  auto const activity = "looking for what slows " + facts.id;
  recorder.announce(activity, Headway{1, activity});
  Investigation investigation{facts.id, watch_background(facts)};

  Group group{.cases = everything().cases, .survey = [&](DeviceInfo const&, std::uint64_t largest) {
                return experiments_for(std::min(size, largest), slower, investigation.background);
              }};
  group.cases.insert(group.cases.end(), {pages_case(Direction::upload), pages_case(Direction::download)});
  investigation.experiments = recorder.measure_aside(make_plan(group, {}, choice_of({device})));
  recorder.edit([&](Report& report) { report.investigations.push_back(std::move(investigation)); });
  recorder.announce("releasing a device's resources");
}

}  // namespace ferry::suites
