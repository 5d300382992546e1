#include "measure/topology/background.hpp"

#include <algorithm>
#include <fstream>
#include <unistd.h>

#include "base/pci.hpp"
#include "base/quantity.hpp"
#include "base/settings.hpp"
#include "measure/topology/nvml.hpp"

namespace ferry {
namespace {

using namespace std::chrono_literals;

/// Another program's copies come in bursts.
std::optional<double> mean_link_traffic(Nvml const& nvml) {
  constexpr int readings = 8;
  double total = 0;
  for (int i = 0; i < readings; ++i) {
    auto const rate = nvml.link_gb_per_s();
    if (!rate) return std::nullopt;
    total += *rate;
  }
  return total / readings;
}

std::optional<double> read_compute_share(Nvml const& nvml, DeviceInfo const& device) {
  if (device.pci.empty()) return std::nullopt;
  auto const by_amdgpu = parse_decimal(first_line(sysfs::folder_of(device.pci, "/") / "gpu_busy_percent"));
  return by_amdgpu ? *by_amdgpu / 100 : nvml.compute_share();
}

}  // namespace

double measure_cpu_share(Seconds time) {
  auto const start = steady_now();
  auto const cpu_start = cpu_time(CLOCK_THREAD_CPUTIME_ID);
  while (steady_now() - start < time) {
  }
  return std::min(1.0, Seconds(cpu_time(CLOCK_THREAD_CPUTIME_ID) - cpu_start) / (steady_now() - start));
}

std::optional<Seconds> machine_cpu_time(std::filesystem::path const& root) {
  std::ifstream totals(root / "proc/stat");
  std::string label;
  double user = 0;
  double nice = 0;
  double system = 0;
  if (!(totals >> label >> user >> nice >> system) || label != "cpu") return std::nullopt;
  return Seconds((user + nice + system) / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

std::optional<Seconds> CpuWatch::others_time() {
  auto const all = machine_cpu_time();
  // Some sandboxes show only zeros.
  if (!all || all->count() == 0) return std::nullopt;
  return *all - cpu_time(CLOCK_PROCESS_CPUTIME_ID);
}

std::optional<double> CpuWatch::others_cpus() const {
  auto const others = others_time();
  if (!others || !others_at_start_) return std::nullopt;
  return std::max(0.0, (*others - *others_at_start_) / (steady_now() - started_));
}

Background watch_background(DeviceInfo const& device) {
  Nvml const nvml(device);
  CpuWatch const cpus;
  Background background;
  // A cgroup's quota is given out for 100 ms at a time.
  background.cpu_share = measure_cpu_share(300ms);
  background.link_gb_per_s = mean_link_traffic(nvml);
  // Last, because the driver's figure looks back, and must not see this process's own work.
  background.compute_share = read_compute_share(nvml, device);
  background.busy_cpus = cpus.others_cpus();
  return background;
}

}  // namespace ferry
