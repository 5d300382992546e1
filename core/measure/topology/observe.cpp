#include "measure/topology/observe.hpp"

#include <algorithm>

#include <ferry/record.hpp>

#include "base/clock.hpp"
#include "base/quantity.hpp"
#include "base/strings.hpp"
#include "device/drain.hpp"
#include "measure/topology/nvml.hpp"
#include "measure/topology/sysfs.hpp"
#include "results/burn_in.hpp"
#include "results/link.hpp"

namespace ferry {
namespace {

using namespace std::chrono_literals;

void read_link(Nvml const& nvml, bool under_load, DeviceInfo& facts) {
  auto link = sysfs::read_link(facts.pci);
  if (!link) link = nvml.link();
  if (!link) return;
  static auto const virtual_machine = sysfs::is_virtual_machine();
  link->virtual_machine = virtual_machine;
  link->under_load = under_load;
  auto const merit = [](Link const& each) { return std::pair(each.under_load, ceiling_of(each.speed)); };
  if (!facts.link || merit(*link) > merit(*facts.link)) facts.link = link;
}

void read_under_load(Device& device, Nvml const& nvml, DeviceInfo& facts) {
  auto const host = device.allocate(MemoryKind::pinned, 8 * MiB);
  auto const remote = device.allocate(MemoryKind::device, 8 * MiB);
  auto const queue = device.make_queue();
  DrainOnError const draining(*queue);
  // An idle GPU drops its link to Gen1, and takes a moment to raise it.
  auto const start = steady_now();
  do {
    for (int i = 0; i < 16; ++i) queue->copy(host.view(), remote.view());
    auto const end = queue->mark();
    read_link(nvml, true, facts);
    end->wait();
  } while (facts.link && ceiling_of(facts.link->speed) < ceiling_of(facts.link->max) && steady_now() - start < 250ms);

  note_throttling(nvml.throttling(), nvml.sensors(), facts);
  // A list without this process is one that a container hides.
  if (auto const count = nvml.processes(); count.value_or(0) != 0) {
    facts.other_processes = std::max(facts.other_processes.value_or(0), *count - 1);
  }
}

}  // namespace

void note_throttling(std::vector<std::string> causes, std::map<Sensor, double> const& sensors, DeviceInfo& facts) {
  constexpr double held_down = 0.6;
  auto const clock = sensors.find(Sensor::clock);
  bool const is_slow = clock != sensors.end() && clock->second < held_down * facts.clock_mhz.value_or(0);
  // The flag outlasts a load that is meant to reach the limit: Ferry's own, or the job's before it.
  if (!is_slow) std::erase(causes, power_limit);
  if (!causes.empty()) facts.throttling = std::move(causes);
}

std::optional<std::string> observe(Device& device, DeviceInfo& facts) {
  if (facts.kind != DeviceKind::gpu || facts.pci.empty()) return std::nullopt;
  Nvml const nvml(facts);
  try {
    read_under_load(device, nvml, facts);
  } catch (Unsupported const&) {
    read_link(nvml, false, facts);
  } catch (Error const& error) {
    read_link(nvml, false, facts);
    return error.what();
  }
  return std::nullopt;
}

DeviceInfo observe(Device& device) {
  auto facts = device.info();
  observe(device, facts);
  return facts;
}

std::vector<BusGpu> unseen_gpus(std::vector<BusGpu> on_bus, std::vector<DeviceInfo> const& seen) {
  std::erase_if(on_bus, [&](BusGpu const& gpu) { return std::ranges::count(seen, gpu.pci, &DeviceInfo::pci) != 0; });
  for (auto const& device : seen) {
    auto const words = lower(device.vendor + ' ' + device.name);
    auto const stand_in = std::ranges::find_if(
        on_bus, [&](BusGpu const& gpu) { return words.find(lower(gpu.vendor)) != std::string::npos; });
    if (device.kind != DeviceKind::cpu && device.pci.empty() && stand_in != on_bus.end()) on_bus.erase(stand_in);
  }
  return on_bus;
}

}  // namespace ferry
