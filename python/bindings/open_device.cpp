#include "open_device.hpp"

#include <ferry/backends.hpp>
#ifdef FERRY_WITH_CUDA
#include <ferry/cuda.hpp>

#include "backends/cuda/driver.hpp"
#endif
#ifdef FERRY_WITH_OPENCL
#include <ferry/opencl.hpp>
#endif

namespace ferry::python {
namespace {

/// The backend's own list has the remedy.
[[noreturn, maybe_unused]] void refuse_unbuilt(std::string const& name) {
  auto const all = backends();
  throw NoDevice(name + ": " + std::ranges::find(all, name, &Backend::name)->discover().problems.at(0));
}

std::optional<int> ordinal_in(DeviceInfo const& info) {
  if (info.backend != "cuda") return std::nullopt;
  return std::stoi(info.id.substr(info.id.find(':') + 1));
}

#ifdef FERRY_WITH_CUDA
/// For memory that CUDA doesn't know, `answer` stays as it is or gets a null value. It never starts CUDA.
void ask_about(Handle address, CUpointer_attribute attribute, void* answer) {
  static auto* const ask =
      reinterpret_cast<decltype(cuPointerGetAttributes)*>(cuda::find_in_driver("cuPointerGetAttributes"));
  if (ask != nullptr) ask(1, &attribute, &answer, address);
}

void synchronize_cuda(Device& device) {
  auto const current = device.activate();
  cuda::check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

class OpenCuda final : public OpenDevice {
 public:
  explicit OpenCuda(std::shared_ptr<Device> const& found) : OpenDevice(found, [found] { synchronize_cuda(*found); }) {}

  [[nodiscard]] View view(Handle memory, std::uint64_t offset, std::uint64_t size) const override {
    // Or the runtime would start device 0.
    auto const current = device->activate();
    return cuda::view(from_handle<void*>(memory + offset), size);
  }
  [[nodiscard]] std::unique_ptr<Queue> adopt(Handle queue) const override {
    return cuda::adopt(*device, from_handle<cudaStream_t>(queue));
  }
  [[nodiscard]] Handle handle_of(Queue& queue) const override { return reinterpret_cast<Handle>(cuda::stream(queue)); }
  /// `finish` would first record an event, which a stream that has just had a command doesn't need.
  void finish_copy(Queue& queue) const override {
    auto const current = device->activate();
    cuda::check(cudaStreamSynchronize(cuda::stream(queue)), "cudaStreamSynchronize");
  }
  void synchronize() const override { synchronize_cuda(*device); }
};
#endif

#ifdef FERRY_WITH_OPENCL
boost::compute::command_queue as_queue(Handle queue) {
  try {
    return boost::compute::command_queue(from_handle<cl_command_queue>(queue));
  } catch (boost::compute::opencl_error const& error) {
    throw DriverError("clRetainCommandQueue", error.error_code(), error.error_string());
  }
}

class OpenOpencl final : public OpenDevice {
 public:
  explicit OpenOpencl(std::shared_ptr<Device> const& found) : OpenDevice(found, [] {}) {}

  [[nodiscard]] View view(Handle memory, std::uint64_t offset, std::uint64_t size) const override {
    return opencl::view(boost::compute::buffer(from_handle<cl_mem>(memory))).slice(offset, size);
  }
  [[nodiscard]] std::unique_ptr<Queue> adopt(Handle queue) const override {
    return opencl::adopt(*device, as_queue(queue));
  }
  /// A queue whose own handle has been given out can't be reserved for a copy.
  [[nodiscard]] Handle handle_of(Queue& queue) const override { return reinterpret_cast<Handle>(&queue); }
};
#endif

}  // namespace

OpenDevice::OpenDevice(std::shared_ptr<Device> const& device, std::function<void()> wait_for_others)
    : device(device),
      cuda_ordinal(ordinal_in(device->info())),
      transfer(device),
      memory(std::make_shared<Recycler>(
          Recycler::Source{[device](std::uint64_t size) { return device->allocate(MemoryKind::device, size); },
                           std::move(wait_for_others)},
          device->info().memory_bytes.value_or(0))) {}

#ifdef FERRY_WITH_CUDA
std::shared_ptr<OpenDevice> open_cuda(int ordinal) { return std::make_shared<OpenCuda>(cuda::device(ordinal)); }

int current_cuda_ordinal() {
  int ordinal = 0;
  // Opening the device says why there is none.
  if (cudaGetDevice(&ordinal) != cudaSuccess) cudaGetLastError();
  return ordinal;
}

int cuda_ordinal_of(Handle address) {
  int ordinal = -1;
  ask_about(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &ordinal);
  return ordinal >= 0 ? ordinal : current_cuda_ordinal();
}

bool is_pinned(Handle address) {
  unsigned type = 0;
  ask_about(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, &type);
  return type == CU_MEMORYTYPE_HOST;
}
#else
bool is_pinned(Handle /*address*/) { return false; }
std::shared_ptr<OpenDevice> open_cuda(int /*ordinal*/) { refuse_unbuilt("cuda"); }
int current_cuda_ordinal() { return 0; }
int cuda_ordinal_of(Handle /*address*/) { return 0; }
#endif

#ifdef FERRY_WITH_OPENCL
std::shared_ptr<OpenDevice> open_opencl(Handle queue) {
  return std::make_shared<OpenOpencl>(opencl::device(as_queue(queue)));
}
#else
std::shared_ptr<OpenDevice> open_opencl(Handle /*queue*/) { refuse_unbuilt("opencl"); }
#endif

std::shared_ptr<OpenDevice> open_found(std::shared_ptr<Device> const& device) {
#ifdef FERRY_WITH_CUDA
  if (device->info().backend == "cuda") return std::make_shared<OpenCuda>(device);
#endif
#ifdef FERRY_WITH_OPENCL
  if (device->info().backend == "opencl") return std::make_shared<OpenOpencl>(device);
#endif
  refuse_unbuilt(device->info().backend);
}

}  // namespace ferry::python
