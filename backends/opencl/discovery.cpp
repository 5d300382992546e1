#include <array>
#include <cstdlib>

#include <boost/compute/platform.hpp>
#include <fmt/format.h>

#include "base/pci.hpp"
#include "base/strings.hpp"
#include "device.hpp"
#include "device/identity.hpp"
#include "discover.hpp"
#include "quirks.hpp"

namespace ferry::opencl {
namespace {

// Queries of extensions, which the headers of OpenCL 1.2 may lack.
constexpr cl_device_info uuid_khr = 0x106A;
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info topology_amd = 0x4037;
constexpr cl_int platform_not_found_khr = -1001;

template <typename T>
std::optional<T> extension_fact(compute::device const& device, std::string const& extension, cl_device_info name) {
  T value{};
  if (!device.supports_extension(extension)) return std::nullopt;
  if (clGetDeviceInfo(device.id(), name, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

std::string pci_address(compute::device const& device) {
  if (auto const pci = extension_fact<std::array<cl_uint, 4>>(device, "cl_khr_pci_bus_info", pci_bus_info_khr)) {
    return format_pci((*pci)[0], (*pci)[1], (*pci)[2], (*pci)[3]);
  }
  // The first byte is 1 for PCIe, and the last three are the bus, device and function.
  auto const amd = extension_fact<std::array<cl_uchar, 24>>(device, "cl_amd_device_attribute_query", topology_amd);
  return amd && (*amd)[0] == 1 ? format_pci(0, (*amd)[21], (*amd)[22], (*amd)[23]) : "";
}

DeviceKind kind_of(compute::device const& device) {
  if ((device.type() & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::cpu;
  return device.get_info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0 ? DeviceKind::integrated : DeviceKind::gpu;
}

DeviceInfo describe(compute::device const& device, std::size_t number) {
  DeviceInfo info{.id = fmt::format("opencl:{}", number),
                  .backend = "opencl",
                  .name = std::string(trim(device.name())),
                  .vendor = std::string(trim(device.vendor())),
                  .driver = std::string(trim(device.driver_version())),
                  .kind = kind_of(device),
                  .pci = pci_address(device),
                  .compute_units = device.compute_units(),
                  .memory_bytes = device.global_memory_size(),
                  .max_allocation_bytes = device.max_memory_alloc_size()};
  info.numa_node = sysfs::numa_node(info.pci);
  if (auto const uuid = extension_fact<std::array<std::byte, 16>>(device, "cl_khr_device_uuid", uuid_khr)) {
    info.uuid = format_uuid(*uuid);
  }
  if (auto const cache = device.get_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)) info.cache_bytes = cache;
  return info;
}

/// Boost.Compute's own list would take a failure for having no platform.
std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  auto const status = clGetPlatformIDs(0, nullptr, &count);
  if (status != platform_not_found_khr) check(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> ids(count);
  if (count != 0) check(clGetPlatformIDs(count, ids.data(), nullptr), "clGetPlatformIDs");
  return ids;
}

std::string remedy_for_empty(std::string const& platform) {
  if (platform == "rusticl") return "name its drivers in RUSTICL_ENABLE, such as radeonsi, iris or llvmpipe";
  return "check that its GPU and kernel driver are present, and that you may open them";
}

void add_devices(compute::platform const& platform, Discovery& found) {
  auto const name = platform.name();
  auto const devices = platform.devices();
  if (devices.empty()) {
    found.problems.push_back(fmt::format("the platform '{}' has no device; {}", name, remedy_for_empty(name)));
  }
  for (auto const& device : devices) {
    if (device.check_version(1, 2) || Quirks(name).has_calls_of_1_2) {
      found.devices.push_back(
          std::make_shared<OpenclDevice>(device, describe(device, found.devices.size()), Quirks(name)));
    } else {
      found.problems.push_back(fmt::format("'{}' is older than OpenCL 1.2; update its driver", device.name()));
    }
  }
}

}  // namespace

Discovery discover() {
  if (started_in().forked()) return {.problems = {"OpenCL was started before a fork, and can't be used in the child"}};
  Discovery found;
  auto const noting_failure = [&](auto const& step) {
    try {
      attempt("listing a platform's devices", step);
    } catch (Error const& error) {
      found.problems.push_back(fmt::format("{}; see what clinfo says", error.what()));
      found.failed = true;
    }
  };
  noting_failure([&] {
    for (auto* const id : platforms()) noting_failure([&] { add_devices(compute::platform(id), found); });
  });
  if (found.devices.empty() && found.problems.empty()) {
    auto const* const folder = std::getenv("OCL_ICD_VENDORS");
    found.problems.push_back(fmt::format(
        "no platform is listed in {}; install your GPU vendor's OpenCL driver, or pocl-opencl-icd for the CPU",
        folder != nullptr ? fmt::format("{} (OCL_ICD_VENDORS)", folder) : "/etc/OpenCL/vendors"));
  }
  return found;
}

std::shared_ptr<Device> device(compute::command_queue const& queue) {
  return attempt("clGetCommandQueueInfo", [&] {
    auto const handle = queue.get_device();
    auto const listed = discover().devices;
    auto const same =
        std::ranges::find(listed, handle, [](auto const& each) { return as<OpenclDevice>(*each).handle(); });
    // A sub-device is in no list, and takes the next number.
    auto const number = static_cast<std::size_t>(same - listed.begin());
    return std::make_shared<OpenclDevice>(handle, describe(handle, number), Quirks(handle.platform().name()),
                                          queue.get_context());
  });
}

}  // namespace ferry::opencl
