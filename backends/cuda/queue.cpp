#include "queue.hpp"

#include <limits>

#include <fmt/format.h>

#include "parameters.hpp"
#include "pointers.hpp"
#include "relay.hpp"

namespace ferry::cuda {
namespace {

cudaMemcpyKind direction(View source, View target) {
  if (source.on_host()) return cudaMemcpyHostToDevice;
  return target.on_host() ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

void check_shared_bytes(Grid const& grid, std::uint64_t most) {
  if (grid.shared_bytes <= most) return;
  throw Unsupported(
      fmt::format("{} bytes of shared memory are above the limit of {}; use a smaller block", grid.shared_bytes, most));
}

}  // namespace

void CudaMarker::wait() const {
  BesideCaptures const beside_captures;
  check(cudaEventSynchronize(event()), "cudaEventSynchronize");
}

bool CudaMarker::reached() const {
  BesideCaptures const beside_captures;
  auto const status = cudaEventQuery(event());
  if (status != cudaErrorNotReady) check(status, "cudaEventQuery");
  return status == cudaSuccess;
}

Nanoseconds CudaMarker::since(Marker const& earlier) const {
  refuse_if_forked();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, as<CudaMarker const>(earlier).event(), event()), "cudaEventElapsedTime");
  return std::chrono::duration<double, std::milli>(milliseconds);
}

CudaQueue::CudaQueue(CudaDevice& device, std::shared_ptr<CUstream_st> stream, Timing timing)
    : Queue(device),
      device_(device.shared_from_this(), &device),
      context_(device.context()),
      stream_(std::move(stream)),
      timing_(timing) {}

CudaQueue::CudaQueue(CudaDevice& device, cudaStream_t stream) : CudaQueue(device, {Scope{}, stream}, Timing::off) {
  adopted_ = true;
}

/// All of CUDA's memory lies in one range of addresses.
View CudaQueue::within_allocation(View view) const {
  view.offset = reinterpret_cast<std::uintptr_t>(pointer(view));
  view.handle = nullptr;
  return view;
}

void CudaQueue::submit_copy(View source, View target) {
  Current const current(context_);
  check(cudaMemcpyAsync(pointer(target), pointer(source), source.size, direction(source, target), stream()),
        "cudaMemcpyAsync");
}

void CudaQueue::submit_rect(View source, View target, Rect const& rect) {
  constexpr std::uint64_t max_pitch = std::numeric_limits<int>::max();
  if (std::max(rect.source_pitch, rect.target_pitch) > max_pitch) {
    throw Unsupported(fmt::format("CUDA's largest pitch is {} bytes", max_pitch));
  }
  Current const current(context_);
  check(cudaMemcpy2DAsync(pointer(target), rect.target_pitch, pointer(source), rect.source_pitch, rect.row_bytes,
                          rect.rows, direction(source, target), stream()),
        "cudaMemcpy2DAsync");
}

void CudaQueue::submit_fill(View target, std::byte value) {
  Current const current(context_);
  check(cudaMemsetAsync(pointer(target), std::to_integer<int>(value), target.size, stream()), "cudaMemsetAsync");
}

void CudaQueue::submit_launch(Kernel const& kernel, Grid const& grid, std::span<Argument const> arguments) {
  Current const current(context_);
  Parameters parameters(arguments);
  check_shared_bytes(grid, kernel.max_shared_bytes());
  if (auto const* const loaded = dynamic_cast<LoadedKernel const*>(&kernel)) {
    if (loaded->context != context_) throw UsageError("the kernel belongs to another device");
    return loaded->launch(grid, parameters.sizes(), parameters.addresses(), stream());
  }
  auto const& own = as<CudaKernel const>(kernel);
  check(cudaLaunchKernel(own.function, dim3(static_cast<unsigned>(grid.groups)),
                         dim3(static_cast<unsigned>(grid.block)), parameters.addresses(), grid.shared_bytes, stream()),
        "cudaLaunchKernel");
}

std::unique_ptr<Marker> CudaQueue::mark() {
  Current const current(context_);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, timing_ == Timing::on ? cudaEventDefault : cudaEventDisableTiming),
        "cudaEventCreate");
  auto marker = std::make_unique<CudaMarker>(device_->own(event, cudaEventDestroy));
  check(cudaEventRecord(event, stream()), "cudaEventRecord");
  return marker;
}

void CudaQueue::wait(Marker const& marker) {
  Current const current(context_);
  check(cudaStreamWaitEvent(stream(), as<CudaMarker const>(marker).event(), 0), "cudaStreamWaitEvent");
}

void CudaQueue::finish() {
  // The legacy stream and the blocking streams wait for each other, but only when given a command.
  if (adopted_) return mark()->wait();
  Current const current(context_);
  check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
}

bool CudaQueue::relay(Relay const& relay) {
  Current const current(context_);
  return launch_relay(relay, *device_, stream());
}

bool CudaQueue::is_idle() {
  Current const current(context_);
  auto const status = cudaStreamQuery(stream());
  if (status != cudaErrorNotReady) check(status, "cudaStreamQuery");
  return status == cudaSuccess;
}

bool CudaQueue::is_capturing() {
  Current const current(context_);
  auto capture = cudaStreamCaptureStatusNone;
  auto const status = cudaStreamIsCapturing(stream(), &capture);
  // The legacy stream says this while a stream that it would wait for captures.
  if (status == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    return true;
  }
  check(status, "cudaStreamIsCapturing");
  return capture != cudaStreamCaptureStatusNone;
}

bool CudaQueue::is_ordinary(View view) {
  Current const current(context_);
  auto const holds_at = [&](std::uint64_t offset) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer<char>(view) + offset), "cudaPointerGetAttributes");
    return cuda::is_ordinary(attributes, view.kind, device_->ordinal());
  };
  // A program may have registered only the start of its memory.
  bool const may_end_early = view.on_host() && view.kind != MemoryKind::pageable;
  return view.size == 0 || (holds_at(0) && (!may_end_early || holds_at(view.size - 1)));
}

Scope CudaQueue::hold() {
  device_->require(Feature::gate);
  return device_->hold(*this, std::numeric_limits<std::uint64_t>::max());
}

}  // namespace ferry::cuda
