#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/buffer.hpp>
#include <ferry/error.hpp>
#include <ferry/hardware.hpp>
#include <ferry/kernel_file.hpp>
#include <ferry/queue.hpp>

namespace ferry {

/// In order of preference.
enum class DeviceKind { gpu, integrated, cpu };

std::string_view to_string(DeviceKind kind);

/// A PCIe generation and a number of lanes. 0 is unknown.
struct LinkSpeed {
  std::uint64_t generation = 0;
  std::uint64_t width = 0;

  bool operator==(LinkSpeed const&) const = default;
};

/// One PCIe link on the way from a device to its root port.
struct Hop {
  std::string pci{};  ///< of its end that is nearer the device
  LinkSpeed speed{};
  LinkSpeed offered{};  ///< the most that the slot, or a switch on the way, allows

  bool operator==(Hop const&) const = default;
};

struct Link {
  LinkSpeed speed{};  ///< of the narrowest hop
  LinkSpeed max{};    ///< what the device can do
  bool under_load = false;
  bool external = false;                  ///< through Thunderbolt or USB4, whose tunnel is slower than its hops say
  std::optional<bool> virtual_machine{};  ///< it was read in one, whose hypervisor may make it up
  std::vector<Hop> hops{};

  bool operator==(Link const&) const = default;
};

/// What is not known is empty.
struct DeviceInfo {
  std::string id{};  ///< "cuda:0"
  std::string backend{};
  std::string name{};
  std::string vendor{};
  std::string driver{};
  DeviceKind kind = DeviceKind::gpu;
  std::string uuid{};
  std::string pci{};  ///< "0000:41:00.0"
  std::optional<std::uint64_t> compute_units{};
  std::optional<std::uint64_t> memory_bytes{};
  std::optional<std::uint64_t> max_allocation_bytes{};
  std::optional<std::uint64_t> cache_bytes{};
  std::optional<double> memory_gb_per_s{};  ///< the memory's peak, from its clock and bus width
  std::optional<std::uint64_t> numa_node{};
  // These are read under load, so results have them and a Device's own facts don't.
  std::optional<Link> link{};
  std::optional<std::uint64_t> other_processes{};
  std::vector<std::string> throttling{};  ///< its causes
  std::string host{};                     ///< only in a report that spans several
  std::string platform{};                 ///< OpenCL's, such as "rusticl"
  HardwareReadings hardware{};            ///< only results have them, as they have the link
  std::string architecture{};             ///< as its vendor's compiler names it: "sm_90", "gfx942"
  std::optional<double> clock_mhz{};      ///< of a GPU's compute units: the highest, as the driver states it

  bool operator==(DeviceInfo const&) const = default;
};

enum class Feature {
  mapping,       ///< Queue::map
  textures,      ///< Device::texture
  gate,          ///< Queue::hold
  host_kernels,  ///< kernels work on pinned memory, which stays on the host
  async_shared,  ///< asynchronous copies into shared memory
  fp16,          ///< kernels calculate with halves
  fp64,          ///< and with doubles
};

/// A timed queue's markers carry the device's timestamps, which may slow its work a little.
enum class Timing { off, on };

/// Two devices whose queues can copy from each other's memory. Allocate through these, not the originals.
struct Peers {
  std::shared_ptr<Device> first;
  std::shared_ptr<Device> second;
  std::optional<bool> direct;  ///< whether copies bypass the host, where the API tells
};

class VendorProduct;
enum class MatrixType;

/// One accelerator, through one backend. It is opened on first use, and any thread may use it.
class Device : public std::enable_shared_from_this<Device> {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual DeviceInfo const& info() const = 0;

  /// Why the device lacks the feature, or nothing if it has it. The first call may run a short probe.
  [[nodiscard]] virtual std::optional<std::string> lacks(Feature feature) = 0;
  [[nodiscard]] bool supports(Feature feature) { return !lacks(feature); }
  /// Throws Unsupported, with the reason.
  void require(Feature feature);

  /// The memory is resident, and its content undefined. Throws OutOfMemory if the device, the host or the process's
  /// cgroup has no room, and Unsupported for a kind that the API lacks.
  [[nodiscard]] Buffer allocate(MemoryKind kind, std::uint64_t size);

  /// Of the device's own memory, where the API tells.
  [[nodiscard]] virtual std::optional<std::uint64_t> free_bytes() { return std::nullopt; }

  [[nodiscard]] std::unique_ptr<Queue> make_queue(Timing timing = Timing::off) { return create_queue(timing); }
  /// Throws UsageError for another device's queue.
  void check_queue(Queue const& queue);

  /// Compiles or loads it on first use. It lives as long as the device.
  [[nodiscard]] virtual Kernel const& kernel(std::string const& name) = 0;
  /// The same for a program's own file, which `ferry_kernels` has built in. Throws Error with the compiler's messages.
  [[nodiscard]] virtual Kernel const& load(KernelFile const& file, std::string const& name) = 0;

  /// Needs Feature::textures. `floats` starts at a multiple of 4096 bytes in its buffer, and outlives the texture.
  [[nodiscard]] virtual std::unique_ptr<Texture> texture(View floats);
  [[nodiscard]] virtual std::uint64_t max_texture_elements() { return 0; }

  /// The vendor's product of two matrices with that many rows and columns. Throws Unsupported if there is none.
  [[nodiscard]] virtual std::shared_ptr<VendorProduct> vendor_product(MatrixType type, std::uint64_t order);

  /// Throws Unsupported if the two can't exchange data.
  [[nodiscard]] virtual Peers connect(Device& peer) = 0;

  /// Makes this the calling thread's device for native calls, where the API has that notion. Ferry's own calls don't
  /// need it, and leave the thread's device as they found it.
  [[nodiscard]] virtual Scope activate() { return {}; }

  /// Stands for the place where its memory's handles mean something: all of CUDA, or one OpenCL context.
  [[nodiscard]] virtual void const* address_space() = 0;
  /// Whether kernels find pinned memory by its address, and not only if this device allocated it. Where they
  /// don't, a Transfer packs pinned pieces on the host.
  [[nodiscard]] virtual bool kernels_take_host_addresses() const = 0;

 private:
  /// Not called for pageable memory, nor for a size that is known not to fit.
  virtual Buffer create_buffer(MemoryKind kind, std::uint64_t size) = 0;
  virtual std::unique_ptr<Queue> create_queue(Timing timing) = 0;
};

}  // namespace ferry
