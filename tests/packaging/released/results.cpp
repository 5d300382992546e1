// Each struct is filled by position and compared by name, so a field that is moved, renamed or put in between shows.

#include <ferry/cost.hpp>

#include "checks.hpp"
#include "own_device.hpp"

using namespace ferry;
using namespace std::chrono_literals;

namespace {

void check_device_facts() {
  LinkSpeed const speed{4, 16};
  CHECK(speed == LinkSpeed{.generation = 4, .width = 16});
  Hop const hop{"pci", speed, {5, 16}};
  CHECK(hop == Hop{.pci = "pci", .speed = speed, .offered = {5, 16}});
  Link const link{speed, {5, 8}, true, false, {hop}};
  CHECK(link == Link{.speed = speed, .max = {5, 8}, .under_load = true, .external = false, .hops = {hop}});
  DeviceInfo const info{"a", "b", "c", "d", "e", DeviceKind::integrated, "f", "g", 1, 2, 3, 4, 5, 6, link, 7, {"h"}};
  CHECK(info.id == "a" && info.backend == "b" && info.name == "c" && info.vendor == "d" && info.driver == "e");
  CHECK(to_string(info.kind) == "integrated" && info.uuid == "f" && info.pci == "g" && info.compute_units == 1U);
  CHECK(info.memory_bytes == 2U && info.max_allocation_bytes == 3U && info.cache_bytes == 4U);
  CHECK(info.memory_gb_per_s == 5 && info.numa_node == 6U && info.link == link && info.other_processes == 7U);
  CHECK(info.throttling.at(0) == "h");
}

void check_result() {
  Times const time{1ns, 2ns, 3ns, 4ns, 5ns, 6ns, 7ns, 8ns, 9ns, Interval<Nanoseconds>{2ns, 4ns}};
  CHECK(time.min == 1ns && time.p25 == 2ns && time.p50 == 3ns && time.p75 == 4ns && time.p90 == 5ns);
  CHECK(time.p99 == 6ns && time.p99_9 == 7ns && time.max == 8ns && time.mean == 9ns);
  CHECK(time.interval->low == 2ns && time.interval->high == 4ns);
  Part const part{"a", "b", 1, 2};
  CHECK(part == Part{.name = "a", .device = "b", .gb_per_s = 1, .alone_gb_per_s = 2});

  Axes const axes{{"size", AxisValue(std::uint64_t{6})}};
  Result const result{"a", "b",  "c",   axes,  Clock::device, Status::ok, "d",   true,  6,
                      7,   time, {1ns}, {2ns}, {part},        {{"e", 8}}, {"f"}, false, 9};
  CHECK(result.name == "a" && result.device == "b" && result.peer == "c" && result.axes == axes);
  CHECK(to_string(result.clock) == "device" && to_string(result.status) == "ok" && result.reason == "d");
  CHECK(result.verified && result.bytes == 6U && result.samples == 7 && result.time == time);
  CHECK(result.repetitions.at(0) == 1ns && result.raw_samples.at(0) == 2ns && result.parts.at(0) == part);
  CHECK(result.metrics.at("e") == 8 && result.warnings.at(0) == "f" && !result.imported);
  CHECK(result.stated_gb_per_s == 9 && result.gb_per_s() == 2 && find_axis(axes, "size") == &axes[0].second);
}

void check_context() {
  Context const context{"a",  "b", "c", "d", 1, 2, true, false, "e", {"f"}, {BusGpu{"g", "h"}}, Trouble{"i", "j"},
                        {"k"}};
  CHECK(context.ferry_version == "a" && context.date == "b" && context.host == "c" && context.command == "d");
  CHECK(context.seed == 1U && context.cpus == 2U && context.survey && !context.check_every);
  CHECK(context.imported_from == "e" && context.named_devices.at(0) == "f" && context.notes.at(0) == "k");
  CHECK(context.unseen_gpus.at(0) == BusGpu{.pci = "g", .vendor = "h"});
  CHECK(context.trouble == Trouble{.code = "i", .message = "j"});
  CHECK(Report{true, context, {}, {}} == Report{.complete = true, .context = context, .devices = {}, .results = {}});
}

void check_costs(Report const& report) {
  auto const device = std::make_shared<own::Device>();
  auto const [upload, download] = measure_copy(device, 4096, MemoryKind::registered);
  CHECK(upload.spread.low <= upload.typical && download.typical <= download.spread.high);
  CHECK(CostModel::calibrate(device).predict(Direction::download, 1000) > 0ns);
  CHECK(CostModel::from(report, report.devices.at(0).id).predict(Direction::upload, 1000, MemoryKind::pinned) > 0ns);
}

}  // namespace

void check_results(std::string const& file) {
  check_device_facts();
  check_result();
  check_context();
  check_costs(read_report(file));
}
