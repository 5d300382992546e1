#include "measure/topology/sensors.hpp"

#include <utility>

#include "base/pci.hpp"
#include "base/quantity.hpp"
#include "base/settings.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

/// Linux numbers such entries through the whole machine. Empty if there is none.
fs::path entry_starting(std::string_view prefix, fs::path const& folder) {
  std::error_code absent;
  for (auto const& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().filename().string().starts_with(prefix)) return entry.path();
  }
  return {};
}

/// From the first of these files that has one, in units of `unit`.
std::optional<double> read_number(fs::path const& folder, std::initializer_list<char const*> files, double unit) {
  if (folder.empty()) return std::nullopt;
  for (auto const* file : files) {
    if (auto const number = parse_decimal(first_line(folder / file))) return *number / unit;
  }
  return std::nullopt;
}

}  // namespace

Sensors::Sensors(DeviceInfo const& device, fs::path const& root) : nvml_(device) {
  if (device.pci.empty()) return;
  device_ = sysfs::folder_of(device.pci, root);
  hwmon_ = entry_starting("hwmon", device_ / "hwmon");
}

std::optional<double> Sensors::read_power(Instant now) {
  if (auto const watts = read_number(hwmon_, {"power1_average", "power1_input"}, 1e6)) return watts;
  auto const joules = read_number(hwmon_, {"energy1_input", "energy2_input"}, 1e6);
  if (!joules) return std::nullopt;
  auto const last = std::exchange(last_energy_, Energy{now, *joules});
  if (!last || now <= last->time || *joules < last->joules) return std::nullopt;
  return (*joules - last->joules) / Seconds(now - last->time).count();
}

/// As amdgpu, xe and i915 give it.
std::optional<double> Sensors::read_clock() const {
  if (device_.empty()) return std::nullopt;
  if (auto const clock = read_number(hwmon_, {"freq1_input"}, 1e6)) return clock;
  if (auto const clock = read_number(device_, {"tile0/gt0/freq0/act_freq"}, 1)) return clock;
  return read_number(entry_starting("card", device_ / "drm"), {"gt_act_freq_mhz"}, 1);
}

std::map<Sensor, double> Sensors::read(Instant now) {
  auto values = nvml_.sensors();
  auto const add = [&](Sensor sensor, std::optional<double> value) {
    if (value) values.try_emplace(sensor, *value);
  };
  add(Sensor::temperature, read_number(hwmon_, {"temp1_input", "temp2_input"}, 1e3));
  add(Sensor::power, read_power(now));
  add(Sensor::clock, read_clock());
  add(Sensor::memory_clock, read_number(hwmon_, {"freq2_input"}, 1e6));
  return values;
}

}  // namespace ferry
