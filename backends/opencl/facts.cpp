#include "facts.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <boost/compute/platform.hpp>
#include <fmt/format.h>

#include "addresses.hpp"
#include "base/pci.hpp"
#include "base/strings.hpp"
#include "device/identity.hpp"

namespace ferry::opencl {
namespace {

// Queries of extensions, which the headers of OpenCL 1.2 may lack.
constexpr cl_device_info uuid_khr = 0x106A;
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info topology_amd = 0x4037;
constexpr cl_device_info board_name_amd = 0x4038;
constexpr cl_device_info major_nv = 0x4000;
constexpr cl_device_info minor_nv = 0x4001;
constexpr cl_device_info sub_group_sizes_intel = 0x4108;
constexpr char const* queries_of_nvidia = "cl_nv_device_attribute_query";
constexpr char const* queries_of_amd = "cl_amd_device_attribute_query";
constexpr cl_uint vendor_amd = 0x1002;

template <typename T>
std::optional<T> extension_fact(compute::device const& device, std::string const& extension, cl_device_info name) {
  T value{};
  if (!device.supports_extension(extension)) return std::nullopt;
  if (clGetDeviceInfo(device.id(), name, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

std::string stated_address(compute::device const& device) {
  auto const pci = extension_fact<std::array<cl_uint, 4>>(device, "cl_khr_pci_bus_info", pci_bus_info_khr);
  return pci ? format_pci((*pci)[0], (*pci)[1], (*pci)[2], (*pci)[3]) : "";
}

AddressHint hint_of(compute::device const& device) {
  AddressHint hint{.vendor = device.get_info<cl_uint>(CL_DEVICE_VENDOR_ID)};
  // The first byte is 1 for PCIe, and the last three are the bus, device and function. It has no domain.
  auto const topology = extension_fact<std::array<cl_uchar, 24>>(device, queries_of_amd, topology_amd);
  if (topology && (*topology)[0] == 1) {
    unsigned const bus = (*topology)[21];
    unsigned const slot = (*topology)[22];
    unsigned const function = (*topology)[23];
    hint.location = bus << 8U | slot << 3U | function;
  }
  return hint;
}

/// ROCm names a device by its instruction set, such as "gfx90a:sramecc+:xnack-", which many boards share.
std::string device_name(compute::device const& device) {
  std::string name(trim(device.name()));
  auto text = extension_fact<std::array<char, 256>>(device, queries_of_amd, board_name_amd);
  if (!text) return name;
  text->back() = '\0';
  auto const board = trim(text->data());
  if (board.empty() || board == name) return name;
  return fmt::format("{} ({})", board, name.substr(0, name.find(':')));
}

/// AMD's runtime writes the company's name out, where Mesa and the list of GPUs on the bus say "AMD".
std::string vendor_name(compute::device const& device) {
  if (device.get_info<cl_uint>(CL_DEVICE_VENDOR_ID) == vendor_amd) return "AMD";
  return std::string(trim(device.vendor()));
}

std::string architecture_of(compute::device const& device) {
  auto const major = extension_fact<cl_uint>(device, queries_of_nvidia, major_nv);
  auto const minor = extension_fact<cl_uint>(device, queries_of_nvidia, minor_nv);
  if (major && minor) return fmt::format("sm_{}{}", *major, *minor);
  std::string const name(trim(device.name()));
  return name.starts_with("gfx") ? name.substr(0, name.find(':')) : "";
}

DeviceKind kind_of(compute::device const& device) {
  if ((device.type() & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::cpu;
  return device.get_info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0 ? DeviceKind::integrated : DeviceKind::gpu;
}

DeviceInfo stated_facts(compute::device const& device) {
  DeviceInfo info{.backend = "opencl",
                  .name = device_name(device),
                  .vendor = vendor_name(device),
                  .driver = std::string(trim(device.driver_version())),
                  .kind = kind_of(device),
                  .pci = stated_address(device),
                  .compute_units = device.compute_units(),
                  .memory_bytes = device.global_memory_size(),
                  .max_allocation_bytes = device.max_memory_alloc_size(),
                  .platform = std::string(trim(device.platform().name())),
                  .architecture = architecture_of(device)};
  if (auto const uuid = extension_fact<std::array<std::byte, 16>>(device, "cl_khr_device_uuid", uuid_khr)) {
    info.uuid = format_uuid(*uuid);
  }
  if (auto const cache = device.get_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)) info.cache_bytes = cache;
  if (auto const clock = device.clock_frequency(); clock > 0 && info.kind != DeviceKind::cpu) info.clock_mhz = clock;
  return info;
}

void add_missing_addresses(std::vector<compute::device> const& devices, std::vector<DeviceInfo>& facts) {
  std::vector<DeviceInfo*> lacking;
  std::vector<AddressHint> hints;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    bool const is_gpu = facts[i].kind != DeviceKind::cpu && (devices[i].type() & CL_DEVICE_TYPE_GPU) != 0;
    if (!is_gpu || !facts[i].pci.empty()) continue;
    lacking.push_back(&facts[i]);
    hints.push_back(hint_of(devices[i]));
  }
  bool const reordered = std::getenv("ROCR_VISIBLE_DEVICES") != nullptr || std::getenv("GPU_DEVICE_ORDINAL") != nullptr;
  auto const addresses = find_addresses(hints, !reordered);
  for (std::size_t i = 0; i < lacking.size(); ++i) lacking[i]->pci = addresses[i];
}

/// A platform lists no GPU twice. Devices that look alike are parts of one, and none may pass for another.
void forget_shared_identities(std::vector<DeviceInfo>& facts) {
  for (auto device = facts.begin(); device != facts.end(); ++device) {
    auto const looks_alike = [&](DeviceInfo other) {
      other.id = "another";
      return same_hardware(*device, other);
    };
    if (std::none_of(facts.begin(), device, looks_alike)) continue;
    device->pci.clear();
    device->uuid.clear();
  }
}

}  // namespace

std::optional<std::size_t> sub_group_for_matrices(compute::device const& device) {
  auto const sizes = extension_fact<std::array<std::size_t, 8>>(device, "cl_intel_subgroup_matrix_multiply_accumulate",
                                                                sub_group_sizes_intel);
  if (!sizes) return std::nullopt;
  return std::ranges::count(*sizes, 8) != 0 ? 8 : 16;
}

std::vector<DeviceInfo> describe_devices(std::vector<compute::device> const& devices) {
  std::vector<DeviceInfo> facts(devices.size());
  std::ranges::transform(devices, facts.begin(), stated_facts);
  add_missing_addresses(devices, facts);
  for (auto& device : facts) device.numa_node = sysfs::numa_node(device.pci);
  forget_shared_identities(facts);
  return facts;
}

}  // namespace ferry::opencl
