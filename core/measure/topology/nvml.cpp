#include "measure/topology/nvml.hpp"

#include <array>
#include <dlfcn.h>

#include "base/lull.hpp"
#include "results/burn_in.hpp"

namespace ferry {
namespace {

constexpr int absent = -1;
constexpr int insufficient_size = 7;

/// Its header may be missing where the driver is not, so calls are declared by their arguments. 0 is success.
template <typename... Arguments>
int call(char const* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  return symbol != nullptr ? reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...) : absent;
}

/// The result of a call on a device that has one, which follows the arguments.
template <typename Value, typename... Arguments>
std::optional<Value> ask(char const* name, void* device, Arguments... arguments) {
  Value value{};
  return device != nullptr && call(name, device, arguments..., &value) == 0 ? std::optional(value) : std::nullopt;
}

using Wide = unsigned long long;

struct MemoryUse {
  Wide total, free, used;
};

/// nvmlFieldValue_t.
struct FieldValue {
  unsigned field = 0;
  unsigned scope = 0;
  long long timestamp = 0;
  long long latency = 0;
  int type = 0;
  int status = absent;
  Wide value = 0;
};

/// nvmlEventData_t.
struct Event {
  void* device;
  Wide type, data;
  unsigned gpu_instance, compute_instance;
};

void set_errors(ErrorKind kind, std::optional<std::uint64_t> count, HardwareReadings& readings) {
  if (count) readings.errors[kind] = {*count, *count};
}

}  // namespace

Nvml::Nvml(DeviceInfo const& device) {
  if (!device.vendor.starts_with("NVIDIA")) return;
  Lull const lull(Lull::For::starting);
  static bool const started = call("nvmlInit_v2") == 0;
  if (!started || call("nvmlDeviceGetHandleByPciBusId_v2", device.pci.c_str(), &handle_) != 0) handle_ = nullptr;
}

std::optional<Link> Nvml::link() const {
  auto const number = [&](char const* name) { return ask<unsigned>(name, handle_).value_or(0); };
  Link const link{{number("nvmlDeviceGetCurrPcieLinkGeneration"), number("nvmlDeviceGetCurrPcieLinkWidth")},
                  {number("nvmlDeviceGetMaxPcieLinkGeneration"), number("nvmlDeviceGetMaxPcieLinkWidth")}};
  return link.speed.generation != 0 && link.speed.width != 0 ? std::optional(link) : std::nullopt;
}

std::vector<std::string> Nvml::throttling() const {
  constexpr auto causes = std::to_array<std::pair<unsigned, std::string_view>>(
      {{0x04, power_limit}, {0x08, "a hardware slowdown"}, {0x60, heat}, {0x80, "the power brake"}});
  auto const reasons = ask<Wide>("nvmlDeviceGetCurrentClocksThrottleReasons", handle_).value_or(0);
  std::vector<std::string> found;
  for (auto const& [bits, cause] : causes) {
    if ((reasons & bits) != 0) found.emplace_back(cause);
  }
  return found;
}

std::optional<std::uint64_t> Nvml::count_processes(char const* name) const {
  if (handle_ == nullptr) return std::nullopt;
  // With no room for a list it gives only the number. Their ids would be of no use inside a container.
  unsigned count = 0;
  auto const status = call(name, handle_, &count, static_cast<void*>(nullptr));
  return status == 0 || status == insufficient_size ? std::optional<std::uint64_t>(count) : std::nullopt;
}

std::optional<std::uint64_t> Nvml::processes() const {
  return count_processes("nvmlDeviceGetComputeRunningProcesses_v3");
}

std::uint64_t Nvml::sharing_processes() const {
  return count_processes("nvmlDeviceGetGraphicsRunningProcesses_v3").value_or(0) +
         count_processes("nvmlDeviceGetMPSComputeRunningProcesses_v3").value_or(0);
}

std::optional<std::uint64_t> Nvml::free_bytes() const {
  auto const memory = ask<MemoryUse>("nvmlDeviceGetMemoryInfo", handle_);
  return memory ? std::optional<std::uint64_t>(memory->free) : std::nullopt;
}

void Nvml::add_memory_errors(HardwareReadings& readings) const {
  constexpr int corrected = 0;
  constexpr int uncorrected = 1;
  constexpr int since_driver_loaded = 0;
  auto const ecc = [&](int type) {
    return ask<Wide>("nvmlDeviceGetTotalEccErrors", handle_, type, since_driver_loaded);
  };
  set_errors(ErrorKind::ecc_corrected, ecc(corrected), readings);
  set_errors(ErrorKind::ecc_uncorrected, ecc(uncorrected), readings);

  unsigned for_corrected = 0;
  unsigned for_uncorrected = 0;
  unsigned pending = 0;
  unsigned failed = 0;
  if (call("nvmlDeviceGetRemappedRows", handle_, &for_corrected, &for_uncorrected, &pending, &failed) != 0) return;
  set_errors(ErrorKind::remapped_rows, for_corrected + for_uncorrected, readings);
  readings.remapping = pending != 0 ? Remapping::pending : Remapping::done;
  if (failed != 0) readings.remapping = Remapping::failed;
}

std::optional<std::uint64_t> Nvml::errors_of_nvlink(unsigned link) const {
  // Up to Hopper: replays and recoveries. From Blackwell on: receive errors, integrity errors and recoveries.
  std::array<FieldValue, 5> fields{{{161, link}, {162, link}, {208, link}, {211, link}, {215, link}}};
  call("nvmlDeviceGetFieldValues", handle_, static_cast<int>(fields.size()), fields.data());
  std::optional<std::uint64_t> errors;
  for (auto const& field : fields) {
    constexpr int narrow_type = 1;
    if (field.status != 0) continue;
    errors = errors.value_or(0) + (field.type == narrow_type ? field.value & 0xFFFF'FFFFU : field.value);
  }
  if (errors) return errors;

  // Older drivers and GPUs have only these.
  auto const replays = ask<Wide>("nvmlDeviceGetNvLinkErrorCounter", handle_, link, 0);
  auto const recoveries = ask<Wide>("nvmlDeviceGetNvLinkErrorCounter", handle_, link, 1);
  return replays && recoveries ? std::optional<std::uint64_t>(*replays + *recoveries) : std::nullopt;
}

void Nvml::add_nvlinks(HardwareReadings& readings) const {
  constexpr unsigned most_links = 36;
  std::uint64_t errors = 0;
  std::uint64_t counted_links = 0;
  for (unsigned link = 0; link < most_links; ++link) {
    auto const active = ask<unsigned>("nvmlDeviceGetNvLinkState", handle_, link);
    if (!active) continue;
    readings.active_nvlinks = readings.active_nvlinks.value_or(0) + *active;
    auto const count = *active != 0 ? errors_of_nvlink(link) : std::nullopt;
    errors += count.value_or(0);
    counted_links += count ? 1U : 0U;
  }
  // A sum that leaves a link out would vouch for it.
  if (counted_links != 0 && counted_links == readings.active_nvlinks) set_errors(ErrorKind::nvlink, errors, readings);
}

Nvml::XidListener Nvml::listen_for_xids() const {
  constexpr Wide xid_events = 8;
  void* events = nullptr;
  if (handle_ == nullptr || call("nvmlEventSetCreate", &events) != 0) return {};
  std::shared_ptr<void> const owner(events, [](void* owned) { call("nvmlEventSetFree", owned); });
  if (call("nvmlDeviceRegisterEvents", handle_, xid_events, events) != 0) return {};

  return [owner] {
    // A GPU may raise them without end.
    constexpr std::size_t most = 1000;
    std::vector<std::uint64_t> codes;
    for (Event event{}; codes.size() < most && call("nvmlEventSetWait_v2", owner.get(), &event, 0U) == 0;) {
      codes.push_back(event.data);
    }
    return codes;
  };
}

void Nvml::add_hardware(HardwareReadings& readings) const {
  if (handle_ == nullptr) return;
  struct Confidentiality {
    unsigned environment, enabled, tools;
  };
  if (auto const bar = ask<MemoryUse>("nvmlDeviceGetBAR1MemoryInfo", handle_)) readings.bar_bytes = bar->total;
  if (Confidentiality state{}; call("nvmlSystemGetConfComputeState", &state) == 0) {
    readings.confidential = state.enabled != 0;
  }
  if (std::array<char, 64> version{}; call("nvmlDeviceGetVbiosVersion", handle_, version.data(), 63U) == 0) {
    readings.vbios = version.data();
  }
  set_errors(ErrorKind::replays, ask<unsigned>("nvmlDeviceGetPcieReplayCounter", handle_), readings);
  auto const watts = [&](char const* name) {
    auto const milliwatts = ask<unsigned>(name, handle_).value_or(0);
    return milliwatts != 0 ? std::optional(milliwatts / 1000.0) : std::nullopt;
  };
  readings.power_limit_watts = watts("nvmlDeviceGetEnforcedPowerLimit");
  readings.default_power_limit_watts = watts("nvmlDeviceGetPowerManagementDefaultLimit");
  add_memory_errors(readings);
  add_nvlinks(readings);
}

std::map<Sensor, double> Nvml::sensors() const {
  constexpr int of_the_die = 0;
  constexpr int of_the_cores = 1;
  constexpr int of_the_memory = 2;
  std::map<Sensor, double> values;
  auto const add = [&](Sensor sensor, std::optional<unsigned> value, double unit = 1) {
    if (value) values[sensor] = *value / unit;
  };
  add(Sensor::temperature, ask<unsigned>("nvmlDeviceGetTemperature", handle_, of_the_die));
  add(Sensor::power, ask<unsigned>("nvmlDeviceGetPowerUsage", handle_), 1000);
  add(Sensor::clock, ask<unsigned>("nvmlDeviceGetClockInfo", handle_, of_the_cores));
  add(Sensor::memory_clock, ask<unsigned>("nvmlDeviceGetClockInfo", handle_, of_the_memory));
  return values;
}

std::optional<double> Nvml::link_gb_per_s() const {
  auto const sent = ask<unsigned>("nvmlDeviceGetPcieThroughput", handle_, 0);
  auto const received = ask<unsigned>("nvmlDeviceGetPcieThroughput", handle_, 1);
  if (!sent || !received) return std::nullopt;
  constexpr double kb_in_gb = 1e6;
  return *sent / kb_in_gb + *received / kb_in_gb;
}

std::optional<double> Nvml::compute_share() const {
  struct Percentages {
    unsigned compute, memory;
  };
  auto const use = ask<Percentages>("nvmlDeviceGetUtilizationRates", handle_);
  return use ? std::optional(use->compute / 100.0) : std::nullopt;
}

}  // namespace ferry
