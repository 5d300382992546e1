#include "device.hpp"

#include <algorithm>

#include <boost/compute/platform.hpp>

#include "base/lull.hpp"
#include "base/pages.hpp"
#include "base/quantity.hpp"
#include "device/drain.hpp"
#include "queue.hpp"

namespace ferry::opencl {
namespace {

constexpr cl_image_format one_float{CL_R, CL_FLOAT};

bool reads_float_images(compute::device const& device, compute::context const& context) {
  if (!device.check_version(1, 2) || !device.get_info<CL_DEVICE_IMAGE_SUPPORT>()) return false;
  std::vector<cl_image_format> formats(1024);
  check(clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                   static_cast<cl_uint>(formats.size()), formats.data(), nullptr),
        "clGetSupportedImageFormats");
  return std::ranges::any_of(formats, [](cl_image_format format) {
    return format.image_channel_order == CL_R && format.image_channel_data_type == CL_FLOAT;
  });
}

}  // namespace

compute::context OpenclDevice::context() {
  refuse_if_forked();
  std::scoped_lock const lock(mutex_);
  if (context_.get() == nullptr) {
    Lull const lull(Lull::For::starting);
    context_ = attempt("clCreateContext", [&] { return compute::context(device_); });
  }
  return context_;
}

compute::command_queue OpenclDevice::new_queue(Timing timing) {
  cl_command_queue_properties const properties = timing == Timing::on ? CL_QUEUE_PROFILING_ENABLE : 0;
  return attempt("clCreateCommandQueue", [&] { return compute::command_queue(context(), device_, properties); });
}

std::unique_ptr<Queue> OpenclDevice::create_queue(Timing timing) {
  return std::make_unique<OpenclQueue>(*this, new_queue(timing));
}

HostBuffers& OpenclDevice::host_buffers() {
  std::scoped_lock const lock(mutex_);
  if (!host_buffers_) host_buffers_ = std::make_shared<HostBuffers>(new_queue(Timing::off));
  return *host_buffers_;
}

Buffer OpenclDevice::create_buffer(MemoryKind kind, std::uint64_t size) {
  refuse_if_forked();
  // A trial mapping throws where the runtime's own would fail.
  if (quirks_.aborts_without_memory && info_.kind == DeviceKind::cpu) map_pages(size + size / 64);
  if (kind != MemoryKind::device) return host_buffers().allocate(kind, size);
  auto const buffer = std::make_shared<Owned<compute::buffer>>(
      attempt("clCreateBuffer", [&] { return compute::buffer(context(), size, CL_MEM_READ_WRITE); }));

  // Runtimes allocate at first use. Filling makes them do it now, and on a CPU it touches every page.
  std::scoped_lock const lock(mutex_);
  if (own_queue_.get() == nullptr) own_queue_ = new_queue(Timing::off);
  OpenclQueue queue(*this, own_queue_);
  auto const whole = view(*buffer);
  queue.fill(whole, {});
  queue.finish();
  return {whole, buffer};
}

std::optional<std::string> OpenclDevice::lacks(Feature feature) {
  refuse_if_forked();
  std::scoped_lock const lock(mutex_);
  if (!lacking_.contains(feature)) lacking_[feature] = attempt("probing the device", [&] { return probe(feature); });
  return lacking_[feature];
}

std::optional<std::string> OpenclDevice::probe(Feature feature) {
  if (feature == Feature::textures && !reads_float_images(device_, context())) {
    return "this device has no 1D buffer images of floats";
  }
  if (feature == Feature::async_shared && quirks_.async_copy_aborts) {
    return "this runtime's compiler aborts on async_work_group_copy";
  }
  if (feature == Feature::fp16 && !device_.supports_extension("cl_khr_fp16")) {
    return "this OpenCL runtime has no fp16 (cl_khr_fp16)";
  }
  if (feature == Feature::fp64 && !device_.supports_extension("cl_khr_fp64")) {
    return "this OpenCL runtime has no fp64 (cl_khr_fp64)";
  }
  if (feature == Feature::gate && (quirks_.flush_runs_the_queue || quirks_.opening_a_gate_hangs)) {
    return "this runtime hangs on a queue that waits for a user event";
  }
  if (feature == Feature::host_kernels &&
      !(kernels_see_host_memory(MemoryKind::pinned) && kernels_see_host_memory(MemoryKind::registered))) {
    return "this OpenCL runtime gives kernels a device copy of host memory, so nothing would cross the link";
  }
  return std::nullopt;
}

/// Changes host memory behind the runtime's back. A kernel that works on a copy misses the change.
bool OpenclDevice::kernels_see_host_memory(MemoryKind kind) {
  constexpr std::uint64_t size = MiB;
  OpenclQueue queue(*this, new_queue(Timing::off));
  auto const host = allocate(kind, size);
  auto const target = allocate(MemoryKind::device, 1);
  std::byte found{};
  DrainOnError const draining(queue);
  View const lent{host_buffers().lend(queue.handle(), host.view()), size - 1, 1, MemoryKind::device};

  // A kernel may read what is mapped only for reading, and the mapping keeps an address valid.
  auto mapping = queue.map(lent, Access::read);
  bool seen = true;
  for (auto const value : {std::byte{1}, std::byte{2}}) {
    mapping.bytes[0] = value;
    queue.launch(kernel("copy_bytes"), {}, {lent, target.view(), lent.size});
    queue.copy(target.view(), host_view(&found, 1));
    queue.finish();
    seen &= found == value;
  }
  mapping = {};
  host_buffers().take_back(queue.handle(), host.view());
  queue.finish();
  return seen;
}

std::uint64_t OpenclDevice::max_texture_elements() {
  if (!supports(Feature::textures)) return 0;
  return attempt("clGetDeviceInfo", [&] { return device_.get_info<std::size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE); });
}

std::unique_ptr<Texture> OpenclDevice::texture(View floats) {
  require(Feature::textures);
  if (floats.on_host()) throw UsageError("a texture needs device memory");
  make_queue()->check_view(floats);
  auto texture = std::make_unique<OpenclTexture>();
  // An image starts where its buffer does. Not every runtime takes a sub-buffer, so that is the last resort.
  bool const from_start = (floats.offset + floats.size) / sizeof(float) <= max_texture_elements();
  texture->floats = from_start ? compute::buffer(memory_of(floats)) : buffer(floats);
  texture->first = from_start ? floats.offset / sizeof(float) : 0;
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  shape.image_width = texture->first + floats.size / sizeof(float);
  shape.buffer = texture->floats.get();
  cl_int status = CL_SUCCESS;
  auto* const image = clCreateImage(context(), CL_MEM_READ_ONLY, &one_float, &shape, nullptr, &status);
  if (status == CL_INVALID_MEM_OBJECT && !from_start) {
    throw Unsupported("a texture holds " + std::to_string(max_texture_elements()) +
                      " floats here, and this runtime can't lay one over part of a buffer; use fewer elements");
  }
  check(status, "clCreateImage");
  texture->image = compute::buffer(image, false);
  return texture;
}

Peers OpenclDevice::connect(Device& peer) {
  auto const& other = as<OpenclDevice>(peer);
  Lull const lull(Lull::For::starting);
  auto const shared = attempt("clCreateContext", [&] {
    if (other.device_.platform() != device_.platform()) {
      throw Unsupported("OpenCL can't copy between devices of different platforms");
    }
    return other.device_ == device_ ? context() : compute::context({device_, other.device_});
  });
  return {std::make_shared<OpenclDevice>(device_, info_, quirks_, shared),
          std::make_shared<OpenclDevice>(other.device_, other.info_, quirks_, shared), std::nullopt};
}

}  // namespace ferry::opencl
