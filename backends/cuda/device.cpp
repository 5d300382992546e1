#include "device.hpp"

#include <fmt/format.h>

#include "base/lull.hpp"
#include "base/pages.hpp"
#include "base/quantity.hpp"
#include "kernels.hpp"
#include "queue.hpp"

namespace ferry::cuda {

CUcontext CudaDevice::context() {
  if (context_ == nullptr) {
    Lull const lull(Lull::For::starting);
    context_ = primary_context(ordinal_);
  }
  return context_;
}

int CudaDevice::attribute(cudaDeviceAttr which) const {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal_), "cudaDeviceGetAttribute");
  return value;
}

std::optional<std::string> CudaDevice::lacks(Feature feature) {
  refuse_if_forked();
  auto const unless = [](bool present, char const* reason) {
    return present ? std::nullopt : std::optional<std::string>(reason);
  };
  switch (feature) {
    case Feature::mapping:
      return "CUDA can't map device memory to the host; use --backend opencl";
    case Feature::gate:
      return unless(gate_works(), "kernel launches block, as under a profiler or CUDA_LAUNCH_BLOCKING");
    case Feature::host_kernels:
      return unless(attribute(cudaDevAttrCanMapHostMemory) != 0, "this device's kernels can't reach host memory");
    case Feature::async_shared:
      return unless(kernel("shared_async").attributes.ptxVersion >= 80,
                    "asynchronous copies need compute capability 8.0, and a build for it");
    case Feature::fp16:
      return unless(kernel("compute_fp16").attributes.ptxVersion >= 53,
                    "fp16 needs compute capability 5.3, and a build for it");
    default:
      return std::nullopt;
  }
}

Buffer CudaDevice::create_buffer(MemoryKind kind, std::uint64_t size) {
  Current const current(context());
  auto const what = fmt::format("allocating {} of {} memory", format_rough_size(size), to_string(kind));
  void* address = nullptr;
  if (kind == MemoryKind::device) {
    check(cudaMalloc(&address, size), what);
    return {{address, 0, size, kind, address_space()}, own(address, cudaFree)};
  }
  if (kind != MemoryKind::registered) {
    unsigned const combining = kind == MemoryKind::write_combined ? cudaHostAllocWriteCombined : 0;
    check(cudaHostAlloc(&address, size, cudaHostAllocPortable | cudaHostAllocMapped | combining), what);
    return {{address, 0, size, kind}, own(address, cudaFreeHost)};
  }
  if (attribute(cudaDevAttrHostRegisterSupported) == 0) throw Unsupported("this device can't register host memory");
  auto pages = map_pages(size);
  address = pages.get();
  check(cudaHostRegister(address, size, cudaHostRegisterPortable | cudaHostRegisterMapped), what);
  // A pair destroys its second member first.
  return {{address, 0, size, kind},
          std::make_shared<std::pair<Scope, Scope>>(std::move(pages), own(address, cudaHostUnregister))};
}

std::optional<std::uint64_t> CudaDevice::free_bytes() {
  Current const current(context());
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return free;
}

std::unique_ptr<Queue> CudaDevice::create_queue(Timing timing) {
  Current const current(context());
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return std::make_unique<CudaQueue>(*this, own(stream, cudaStreamDestroy), timing);
}

CudaKernel const& CudaDevice::kernel(std::string const& name) {
  refuse_if_forked();
  std::scoped_lock const lock(mutex_);
  if (auto const found = kernels_.find(name); found != kernels_.end()) return found->second;
  CudaKernel kernel;
  kernel.function = name.starts_with("matrix_") ? find_matrix_kernel(name) : find_kernel(name);
  if (kernel.function == nullptr) throw UsageError("there is no kernel named '" + name + "'");
  Current const current(context());
  Lull const lull(Lull::For::compiling);
  // Above 48 KiB, a kernel gets shared memory only on request.
  if (name == "test_shared") {
    auto const most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "cudaFuncSetAttribute");
  }
  // This also loads it. A lazy load at the first launch would deadlock behind a gate.
  check(cudaFuncGetAttributes(&kernel.attributes, kernel.function), "loading the kernel " + name);
  return kernels_[name] = kernel;
}

Kernel const& CudaDevice::load(KernelFile const& file, std::string const& name) {
  refuse_if_forked();
  std::scoped_lock const lock(mutex_);
  return modules_.load(context(), file, name);
}

std::uint64_t CudaDevice::max_texture_elements() {
  Current const current(context());
  auto const format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
  std::size_t width = 0;
  check(cudaDeviceGetTexture1DLinearMaxWidth(&width, &format, ordinal_), "cudaDeviceGetTexture1DLinearMaxWidth");
  return width;
}

std::unique_ptr<Texture> CudaDevice::texture(View floats) {
  // The runtime is asked, whatever the view says of itself.
  if (floats.handle == nullptr || view(pointer(floats), floats.size).on_host())
    throw UsageError("a texture needs CUDA's device memory");
  Current const current(context());
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {pointer(floats), cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat), floats.size};
  cudaTextureDesc const reading{};
  auto texture = std::make_unique<CudaTexture>();
  check(cudaCreateTextureObject(&texture->object, &resource, &reading, nullptr), "cudaCreateTextureObject");
  texture->owner = own(
      &texture->object, +[](cudaTextureObject_t* object) { return cudaDestroyTextureObject(*object); });
  return texture;
}

Peers CudaDevice::connect(Device& peer) {
  refuse_if_forked();
  auto const open_way = [](CudaDevice& from, CudaDevice& to) {
    int possible = 0;
    check(cudaDeviceCanAccessPeer(&possible, from.ordinal_, to.ordinal_), "cudaDeviceCanAccessPeer");
    if (possible == 0) return false;
    Current const current(from.context());
    auto const status = cudaDeviceEnablePeerAccess(to.ordinal_, 0);
    // A device has a limited number of peers. Beyond it copies still work, through the host.
    if (status != cudaErrorPeerAccessAlreadyEnabled && status != cudaErrorTooManyPeers) {
      check(status, "cudaDeviceEnablePeerAccess");
    }
    if (status != cudaSuccess) cudaGetLastError();
    return status != cudaErrorTooManyPeers;
  };
  auto& other = as<CudaDevice>(peer);
  return {shared_from_this(), other.shared_from_this(), open_way(*this, other) && open_way(other, *this)};
}

Scope CudaDevice::hold(Queue& queue, std::uint64_t cycles) {
  constexpr std::uint64_t slots = 512;
  std::unique_lock lock(mutex_);
  // The device owns the flags, because freeing pinned memory waits for every stream, held ones too.
  if (tickets_ == 0) {
    gate_flags_ = allocate(MemoryKind::pinned, slots * 8);
    std::fill_n(gate_flags_.view().data(), slots * 8, std::byte{});
  }
  auto const ticket = ++tickets_;
  auto const flag = gate_flags_.view().slice(ticket % slots * 8, 8);
  lock.unlock();

  Scope opener(pointer<std::uint64_t>(flag),
               [ticket, alive = shared_from_this()](std::uint64_t* value) { std::atomic_ref(*value).store(ticket); });
  queue.launch(kernel("gate"), {}, {flag, ticket, cycles});
  return opener;
}

/// Tries a gate that gives up by itself, since one that can't be opened would hang the run.
bool CudaDevice::gate_works() {
  std::scoped_lock const lock(mutex_);
  if (gate_works_) return *gate_works_;
  auto const& empty = kernel("empty");
  auto const queue = make_queue();
  auto gate = hold(*queue, 400'000'000);
  auto const passed = queue->mark();
  queue->launch(empty, {}, {View{.kind = MemoryKind::device}, std::uint64_t{0}});
  gate_works_ = !passed->reached();
  gate.reset();
  queue->finish();
  return *gate_works_;
}

}  // namespace ferry::cuda
