#include "measure/topology/nvml.hpp"

#include <array>
#include <dlfcn.h>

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

}  // namespace

Nvml::Nvml(DeviceInfo const& device) {
  if (!device.vendor.starts_with("NVIDIA")) return;
  static bool const started = call("nvmlInit_v2") == 0;
  if (!started || call("nvmlDeviceGetHandleByPciBusId_v2", device.pci.c_str(), &handle_) != 0) handle_ = nullptr;
}

std::optional<Link> Nvml::link() const {
  auto const number = [&](char const* name) {
    unsigned value = 0;
    return handle_ != nullptr && call(name, handle_, &value) == 0 ? value : 0;
  };
  Link const link{{number("nvmlDeviceGetCurrPcieLinkGeneration"), number("nvmlDeviceGetCurrPcieLinkWidth")},
                  {number("nvmlDeviceGetMaxPcieLinkGeneration"), number("nvmlDeviceGetMaxPcieLinkWidth")}};
  return link.speed.generation != 0 && link.speed.width != 0 ? std::optional(link) : std::nullopt;
}

std::vector<std::string> Nvml::throttling() const {
  constexpr auto causes = std::to_array<std::pair<unsigned, char const*>>(
      {{0x04, "the power limit"}, {0x08, "a hardware slowdown"}, {0x60, "heat"}, {0x80, "the power brake"}});
  unsigned long long reasons = 0;
  std::vector<std::string> found;
  if (handle_ == nullptr || call("nvmlDeviceGetCurrentClocksThrottleReasons", handle_, &reasons) != 0) return found;
  for (auto const& [bits, cause] : causes) {
    if ((reasons & bits) != 0) found.emplace_back(cause);
  }
  return found;
}

std::optional<std::uint64_t> Nvml::processes() const {
  if (handle_ == nullptr) return std::nullopt;
  // With no room for a list it gives only the number. Their ids would be of no use inside a container.
  unsigned count = 0;
  auto const status = call("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, static_cast<void*>(nullptr));
  return status == 0 || status == insufficient_size ? std::optional<std::uint64_t>(count) : std::nullopt;
}

}  // namespace ferry
