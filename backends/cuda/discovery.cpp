#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "base/pci.hpp"
#include "device.hpp"
#include "device/identity.hpp"
#include "discover.hpp"

namespace ferry::cuda {
namespace {

std::string cuda_version(int number) { return fmt::format("CUDA {}.{}", number / 1000, number % 1000 / 10); }

/// 0 where there is no driver.
int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

std::string describe_driver() {
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  // Containers may hide that file. This one's first line has the release as its first word with a dot.
  std::ifstream banner("/proc/driver/nvidia/version");
  for (std::string word; release.empty() && banner >> word;) {
    if (word.find('.') != std::string::npos) release = word;
  }
  return release.empty() ? cuda_version(driver_version()) : release + ", " + cuda_version(driver_version());
}

std::string why_none(cudaError_t status) {
  // The runtime calls a missing driver an insufficient one.
  if (driver_version() == 0 || status == cudaErrorStubLibrary) {
    return "no NVIDIA driver was found; install one (in a container, pass the GPU in: docker run --gpus all)";
  }
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the NVIDIA driver is too old: it runs {}, and this program was built with {}; update the "
        "driver, or build with an older toolkit",
        cuda_version(driver_version()), cuda_version(CUDART_VERSION));
  }
  if (status != cudaSuccess && status != cudaErrorNoDevice) {
    return fmt::format("the NVIDIA driver failed to start: {}; see what nvidia-smi says", cudaGetErrorString(status));
  }
  if (auto const* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return fmt::format("the driver sees no GPU, and CUDA_VISIBLE_DEVICES is '{}'; unset it, or name a GPU", visible);
  }
  return "the NVIDIA driver sees no GPU; see what nvidia-smi says";
}

DeviceInfo describe(int ordinal) {
  cudaDeviceProp facts{};
  check(cudaGetDeviceProperties(&facts, ordinal), "cudaGetDeviceProperties");
  DeviceInfo info{.id = fmt::format("cuda:{}", ordinal),
                  .backend = "cuda",
                  .name = facts.name,
                  .vendor = "NVIDIA",
                  .driver = describe_driver(),
                  .kind = facts.integrated != 0 ? DeviceKind::integrated : DeviceKind::gpu,
                  .uuid = format_uuid(std::as_bytes(std::span(facts.uuid.bytes))),
                  .pci = format_pci(static_cast<unsigned>(facts.pciDomainID), static_cast<unsigned>(facts.pciBusID),
                                    static_cast<unsigned>(facts.pciDeviceID), 0),
                  .compute_units = facts.multiProcessorCount,
                  .memory_bytes = facts.totalGlobalMem,
                  .cache_bytes = facts.l2CacheSize,
                  .architecture = fmt::format("sm_{}{}", facts.major, facts.minor)};
  info.numa_node = sysfs::numa_node(info.pci);
  auto const megahertz = [&](cudaDeviceAttr clock) {
    int kilohertz = 0;
    if (cudaDeviceGetAttribute(&kilohertz, clock, ordinal) != cudaSuccess) cudaGetLastError();
    return kilohertz / 1000.0;
  };
  if (auto const clock = megahertz(cudaDevAttrClockRate); clock > 0) info.clock_mhz = clock;
  // Two transfers a cycle. An integrated GPU's clock is not its memory's.
  auto const peak = 2e-3 * megahertz(cudaDevAttrMemoryClockRate) * facts.memoryBusWidth / 8;
  if (peak > 0 && info.kind == DeviceKind::gpu) info.memory_gb_per_s = peak;
  return info;
}

/// Throws NoDevice rather than return 0.
int count_devices() {
  if (started_in().forked()) throw NoDevice("CUDA was started before a fork, and can't be used in the child");
  int count = 0;
  auto const status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) cudaGetLastError();
  if (status != cudaSuccess || count == 0) throw NoDevice(why_none(status));
  return count;
}

}  // namespace

std::shared_ptr<Device> device(int ordinal) {
  if (auto const count = count_devices(); ordinal < 0 || ordinal >= count) {
    throw NoDevice(fmt::format("there is no CUDA device {}; choose from 0 to {}", ordinal, count - 1));
  }
  return std::make_shared<CudaDevice>(ordinal, describe(ordinal));
}

Discovery discover() {
  Discovery found;
  try {
    for (int ordinal = 0, count = count_devices(); ordinal < count; ++ordinal) {
      try {
        found.devices.push_back(device(ordinal));
      } catch (DriverError const& error) {
        found.problems.push_back(fmt::format("device {} doesn't answer: {}", ordinal, error.what()));
        found.failed = true;
      }
    }
  } catch (NoDevice const& error) {
    found.problems.emplace_back(error.what());
  }
  return found;
}

}  // namespace ferry::cuda
