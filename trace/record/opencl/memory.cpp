// The calls that make and map memory, which may copy or pin it as well.

#include <unordered_map>
#include <utility>

#include "inside/opencl/references.hpp"
#include "record/call_stack.hpp"
#include "record/opencl/commands.hpp"
#include "record/process.hpp"

namespace ferry::trace {
namespace {

/// The sites that made the pinned buffers which the program holds.
struct PinnedBuffers {
  struct Entry {
    SiteId site;
    bool mapped = false;
  };

  std::mutex mutex;
  std::unordered_map<cl_mem, Entry> entries;
};

PinnedBuffers& pinned_buffers() {
  static auto* const buffers = new PinnedBuffers;
  return *buffers;
}

void note_pinned(cl_mem buffer, std::uint64_t size, Instant duration) {
  auto const site = ledger()->count_pinning(current_stack(*ledger()), size, duration);
  std::scoped_lock const lock(pinned_buffers().mutex);
  pinned_buffers().entries[buffer] = {site};
}

/// Drivers allocate when a buffer is first mapped. A program that maps it again moves data that way.
void note_pinned_map(cl_mem buffer, Instant duration) {
  std::scoped_lock const lock(pinned_buffers().mutex);
  auto const found = pinned_buffers().entries.find(buffer);
  if (found != pinned_buffers().entries.end() && !std::exchange(found->second.mapped, true)) {
    ledger()->add_pinning_time(found->second.site, duration);
  } else {
    ledger()->report(Sighting::host_buffers);
  }
}

/// Returns its site, if it was pinned.
std::optional<SiteId> note_freed(cl_mem buffer) {
  std::scoped_lock const lock(pinned_buffers().mutex);
  auto const entry = pinned_buffers().entries.extract(buffer);
  if (!entry) return std::nullopt;
  ledger()->count_unpinning(entry.mapped().site);
  return entry.mapped().site;
}

cl_int release_memory(cl_mem buffer) {
  auto const site = note_freed(drop_reference(buffer));
  auto const start = steady_now();
  auto const status = below().clReleaseMemObject(buffer);
  if (site) ledger()->add_pinning_time(*site, steady_now() - start);
  return status;
}

TextId first_device_of(cl_context context) {
  std::array<cl_device_id, 256> devices{};
  below().clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices.data(), nullptr);
  return device_text(devices.front());
}

/// `host` is what the buffer or image starts with, or null.
void note_created(cl_context context, cl_mem memory, void const* host, Instant start) {
  auto const duration = steady_now() - start;
  auto const flags = info_of<cl_mem_flags>(below().clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  auto const size = info_of<size_t>(below().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  // An image over a buffer has the buffer's flags, and no memory of its own.
  if (auto* const whole = info_of<cl_mem>(below().clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    add_part(whole, memory);
    return;
  }

  if ((flags & CL_MEM_USE_HOST_PTR) != 0) ledger()->report(Sighting::host_buffers);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    auto const copy = copy_between(memory_at(host), CopyMemory::device, size);
    SiteKey const key{current_stack(*ledger()), first_device_of(context), copy.direction, copy.memory};
    ledger()->time(ledger()->count(key, size), start, duration);
  } else if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
    note_pinned(memory, size, duration);
  }
}

/// For the calls whose last arguments are the host's address and where to put an error.
template <auto Call, typename... Arguments>
cl_mem create_memory(cl_context context, Arguments... arguments) {
  auto const start = steady_now();
  auto* const memory = (below().*Call)(context, arguments...);
  if (memory != nullptr) note_created(context, memory, std::get<void*>(std::tuple(arguments...)), start);
  return memory;
}

void note_mapped(Command& command, Region region, cl_map_flags flags) {
  region.pinned = region.buffer != nullptr && is_host_buffer(region.buffer);
  region.written = (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  regions().add(region);
  if (region.pinned) note_pinned_map(region.buffer, steady_now() - command.start());
  bool const copies = !region.pinned && (flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0;
  command.record({CopyDirection::download, CopyMemory::mapped, copies ? region.size - region.gaps : 0});
}

void note_unmapped(Command& command, std::optional<Region> const& region) {
  bool const copies = region && region->written && !region->pinned;
  command.record({CopyDirection::upload, CopyMemory::mapped, copies ? region->size - region->gaps : 0});
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint waits, cl_event const* wait_list, cl_event* event, cl_int* error) {
  Command command(queue, blocking, event);
  void* const host = below().clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits, wait_list,
                                                command.event(), error);
  if (host != nullptr) note_mapped(command, {address_of(host), size, buffer}, flags);
  return host;
}

Region rows_at(void const* host, cl_mem image, size_t const* region, size_t row_pitch, size_t slice_pitch) {
  auto const bytes = bytes_in_image(image, region);
  auto const last_row = (region[2] - 1) * slice_pitch + (region[1] - 1) * row_pitch;
  auto const row_bytes = bytes_in_image(image, std::array<size_t, 3>{region[0], 1, 1}.data());
  auto const size = std::max(bytes, last_row + row_bytes);
  return {.start = address_of(host), .size = size, .buffer = image, .gaps = size - bytes};
}

void* map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, size_t const* origin,
                size_t const* region, size_t* row, size_t* slice, cl_uint waits, cl_event const* wait_list,
                cl_event* event, cl_int* error) {
  Command command(queue, blocking, event);
  void* const host = below().clEnqueueMapImage(queue, image, blocking, flags, origin, region, row, slice, waits,
                                               wait_list, command.event(), error);
  if (host != nullptr) note_mapped(command, rows_at(host, image, region, *row, slice != nullptr ? *slice : 0), flags);
  return host;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* host, cl_uint waits, cl_event const* wait_list,
             cl_event* event) {
  Command command(queue, CL_FALSE, event);
  auto const status = below().clEnqueueUnmapMemObject(queue, buffer, host, waits, wait_list, command.event());
  if (status == CL_SUCCESS) note_unmapped(command, regions().remove(host, buffer));
  return status;
}

}  // namespace

CopyMemory memory_at(void const* address) {
  auto const region = regions().find(address, 1);
  if (region && region->buffer == nullptr) return CopyMemory::device;
  return region && region->pinned ? CopyMemory::pinned : CopyMemory::pageable;
}

void stand_in_for_memory(cl_icd_dispatch& calls) {
  using Calls = cl_icd_dispatch;
  calls.clCreateBuffer = create_memory<&Calls::clCreateBuffer>;
  calls.clCreateBufferWithProperties = create_memory<&Calls::clCreateBufferWithProperties>;
  calls.clCreateImage = create_memory<&Calls::clCreateImage>;
  calls.clCreateImage2D = create_memory<&Calls::clCreateImage2D>;
  calls.clCreateImage3D = create_memory<&Calls::clCreateImage3D>;
  calls.clCreateImageWithProperties = create_memory<&Calls::clCreateImageWithProperties>;
  follow_references(calls);
  calls.clReleaseMemObject = release_memory;
  calls.clEnqueueMapBuffer = map_buffer;
  calls.clEnqueueMapImage = map_image;
  calls.clEnqueueUnmapMemObject = unmap;

  follow_shared_memory(calls);
  calls.clEnqueueSVMMap = [](auto... arguments) {
    ledger()->report(Sighting::host_buffers);
    return below().clEnqueueSVMMap(arguments...);
  };
}

}  // namespace ferry::trace
