// The calls that copy.

#include "record/opencl/commands.hpp"

namespace ferry::trace {
namespace {

constexpr auto on_device = CopyMemory::device;

std::uint64_t bytes_in(size_t const* region) { return region[0] * region[1] * region[2]; }

/// The program names the buffer as the device's, wherever the driver keeps it.
CopyFacts written(void const* host, std::uint64_t bytes, std::uint64_t offset = 0) {
  return copy_between(memory_at(host), on_device, bytes, offset);
}

CopyFacts read(void const* host, std::uint64_t bytes, std::uint64_t offset = 0) {
  return copy_between(on_device, memory_at(host), bytes, offset);
}

CopyFacts copied(cl_mem source, cl_mem target, std::uint64_t bytes, std::uint64_t offset = 0) {
  bool const from_host = is_host_buffer(source);
  if (from_host == is_host_buffer(target)) return copy_between(on_device, on_device, bytes, offset);
  return from_host ? copy_between(CopyMemory::pinned, on_device, bytes, offset)
                   : copy_between(on_device, CopyMemory::pinned, bytes, offset);
}

// What a call copies, from the arguments that follow its queue.

CopyFacts write_buffer(cl_mem /*buffer*/, cl_bool /*blocking*/, size_t offset, size_t size, void const* host) {
  return written(host, size, worse_offset(address_of(host), offset));
}

CopyFacts read_buffer(cl_mem /*buffer*/, cl_bool /*blocking*/, size_t offset, size_t size, void* host) {
  return read(host, size, worse_offset(address_of(host), offset));
}

CopyFacts copy_buffer(cl_mem source, cl_mem target, size_t source_offset, size_t target_offset, size_t size) {
  return copied(source, target, size, worse_offset(source_offset, target_offset));
}

using Sizes = size_t const*;

CopyFacts write_rect(cl_mem /*buffer*/, cl_bool /*blocking*/, Sizes /*origin*/, Sizes /*host_origin*/, Sizes region,
                     size_t /*row*/, size_t /*slice*/, size_t /*host_row*/, size_t /*host_slice*/, void const* host) {
  return written(host, bytes_in(region));
}

CopyFacts read_rect(cl_mem /*buffer*/, cl_bool /*blocking*/, Sizes /*origin*/, Sizes /*host_origin*/, Sizes region,
                    size_t /*row*/, size_t /*slice*/, size_t /*host_row*/, size_t /*host_slice*/, void* host) {
  return read(host, bytes_in(region));
}

CopyFacts copy_rect(cl_mem source, cl_mem target, Sizes /*source_origin*/, Sizes /*target_origin*/, Sizes region,
                    size_t /*source_row*/, size_t /*source_slice*/, size_t /*target_row*/, size_t /*target_slice*/) {
  return copied(source, target, bytes_in(region));
}

CopyFacts write_image(cl_mem image, cl_bool /*blocking*/, Sizes /*origin*/, Sizes region, size_t /*row*/,
                      size_t /*slice*/, void const* host) {
  return written(host, bytes_in_image(image, region));
}

CopyFacts read_image(cl_mem image, cl_bool /*blocking*/, Sizes /*origin*/, Sizes region, size_t /*row*/,
                     size_t /*slice*/, void* host) {
  return read(host, bytes_in_image(image, region));
}

CopyFacts copy_image(cl_mem source, cl_mem target, Sizes /*source_origin*/, Sizes /*target_origin*/, Sizes region) {
  return copied(source, target, bytes_in_image(source, region));
}

CopyFacts image_to_buffer(cl_mem image, cl_mem buffer, Sizes /*origin*/, Sizes region, size_t /*offset*/) {
  return copied(image, buffer, bytes_in_image(image, region));
}

CopyFacts buffer_to_image(cl_mem buffer, cl_mem image, size_t /*offset*/, Sizes /*origin*/, Sizes region) {
  return copied(buffer, image, bytes_in_image(image, region));
}

CopyFacts copy_shared(cl_bool /*blocking*/, void* target, void const* source, size_t size) {
  return copy_between(memory_at(source), memory_at(target), size, worse_offset(address_of(source), address_of(target)));
}

/// No argument but the one that says whether a call blocks has this type.
template <typename Argument>
bool asks_to_block(Argument argument) {
  if constexpr (std::is_same_v<Argument, cl_bool>) return argument != 0;
  return false;
}

template <auto Call, auto Describe, typename... Arguments>
cl_int recorded_copy(cl_command_queue queue, Arguments... arguments, cl_uint waits, cl_event const* wait_list,
                     cl_event* event) {
  Command command(queue, (asks_to_block(arguments) || ...), event);
  auto const status = (below().*Call)(queue, arguments..., waits, wait_list, command.event());
  if (status == CL_SUCCESS) command.record(Describe(arguments...));
  return status;
}

template <auto Call, auto Describe>
void record_copies_of(cl_icd_dispatch& calls) {
  [&]<typename... Arguments>(CopyFacts (* /*describe*/)(Arguments...)) {
    calls.*Call = recorded_copy<Call, Describe, Arguments...>;
  }(Describe);
}

/// Only the driver knows how much is there already, so all of it counts.
CopyFacts migrated(std::uint64_t bytes, cl_mem_migration_flags flags) {
  if ((flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) return {};
  bool const to_host = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
  return {to_host ? CopyDirection::download : CopyDirection::upload, CopyMemory::managed, bytes};
}

cl_int migrate_buffers(cl_command_queue queue, cl_uint count, cl_mem const* buffers, cl_mem_migration_flags flags,
                       cl_uint waits, cl_event const* wait_list, cl_event* event) {
  Command command(queue, CL_FALSE, event);
  auto const status =
      below().clEnqueueMigrateMemObjects(queue, count, buffers, flags, waits, wait_list, command.event());
  if (status != CL_SUCCESS) return status;
  std::uint64_t bytes = 0;
  for (cl_uint i = 0; i < count; ++i) bytes += info_of<size_t>(below().clGetMemObjectInfo, buffers[i], CL_MEM_SIZE);
  command.record(migrated(bytes, flags));
  return status;
}

cl_int migrate_shared(cl_command_queue queue, cl_uint count, void const** starts, size_t const* sizes,
                      cl_mem_migration_flags flags, cl_uint waits, cl_event const* wait_list, cl_event* event) {
  Command command(queue, CL_FALSE, event);
  auto const status =
      below().clEnqueueSVMMigrateMem(queue, count, starts, sizes, flags, waits, wait_list, command.event());
  if (status != CL_SUCCESS) return status;
  std::uint64_t bytes = 0;
  for (cl_uint i = 0; i < count; ++i) {
    bool const whole = sizes == nullptr || sizes[i] == 0;
    bytes += whole ? regions().find(starts[i], 1).value_or(Region{}).size : sizes[i];
  }
  command.record(migrated(bytes, flags));
  return status;
}

}  // namespace

std::uint64_t bytes_in_image(cl_mem image, size_t const* region) {
  return bytes_in(region) * info_of<size_t>(below().clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

void stand_in_for_copies(cl_icd_dispatch& calls) {
  using Calls = cl_icd_dispatch;
  record_copies_of<&Calls::clEnqueueWriteBuffer, write_buffer>(calls);
  record_copies_of<&Calls::clEnqueueReadBuffer, read_buffer>(calls);
  record_copies_of<&Calls::clEnqueueCopyBuffer, copy_buffer>(calls);
  record_copies_of<&Calls::clEnqueueWriteBufferRect, write_rect>(calls);
  record_copies_of<&Calls::clEnqueueReadBufferRect, read_rect>(calls);
  record_copies_of<&Calls::clEnqueueCopyBufferRect, copy_rect>(calls);
  record_copies_of<&Calls::clEnqueueWriteImage, write_image>(calls);
  record_copies_of<&Calls::clEnqueueReadImage, read_image>(calls);
  record_copies_of<&Calls::clEnqueueCopyImage, copy_image>(calls);
  record_copies_of<&Calls::clEnqueueCopyImageToBuffer, image_to_buffer>(calls);
  record_copies_of<&Calls::clEnqueueCopyBufferToImage, buffer_to_image>(calls);
  record_copies_of<&Calls::clEnqueueSVMMemcpy, copy_shared>(calls);
  calls.clEnqueueMigrateMemObjects = migrate_buffers;
  calls.clEnqueueSVMMigrateMem = migrate_shared;
}

}  // namespace ferry::trace
