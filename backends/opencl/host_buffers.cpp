#include "host_buffers.hpp"

#include "base/pages.hpp"

namespace ferry::opencl {
namespace {

void* map_whole(compute::command_queue& queue, compute::buffer const& buffer, std::uint64_t size, cl_bool blocking) {
  cl_int status = CL_SUCCESS;
  void* const address = clEnqueueMapBuffer(queue, buffer.get(), blocking, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                                           nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer");
  return address;
}

}  // namespace

Buffer HostBuffers::allocate(MemoryKind kind, std::uint64_t size) {
  if (kind == MemoryKind::write_combined) throw Unsupported("OpenCL has no write-combined memory");
  auto const pages = kind == MemoryKind::registered ? map_pages(size) : nullptr;
  auto const buffer = attempt("clCreateBuffer", [&] {
    cl_mem_flags const place = kind == MemoryKind::registered ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR;
    return compute::buffer(queue_.get_context(), size, CL_MEM_READ_WRITE | place, pages.get());
  });
  void* const address = map_whole(queue_, buffer, size, CL_TRUE);

  Scope owner(address, [self = shared_from_this(), pages](void* mapped) {
    if (started_in().forked()) return;
    std::scoped_lock const lock(self->mutex_);
    auto const entry = self->by_address_.extract(mapped);
    clEnqueueUnmapMemObject(self->queue_, entry.mapped().get(), mapped, 0, nullptr, nullptr);
    clFinish(self->queue_);
  });
  std::scoped_lock const lock(mutex_);
  by_address_.emplace(address, buffer);
  return {host_view(address, size, kind), std::move(owner)};
}

compute::buffer HostBuffers::find(View view) {
  std::scoped_lock const lock(mutex_);
  auto const found = by_address_.find(view.handle);
  if (found == by_address_.end()) {
    throw Unsupported("a kernel can reach only pinned or registered memory that its device allocated");
  }
  return found->second;
}

cl_mem HostBuffers::lend(compute::command_queue& queue, View view) {
  auto* const memory = find(view).get();
  check(clEnqueueUnmapMemObject(queue, memory, view.handle, 0, nullptr, nullptr), "clEnqueueUnmapMemObject");
  return memory;
}

void HostBuffers::take_back(compute::command_queue& queue, View view) {
  auto const buffer = find(view);
  auto const size = attempt("clGetMemObjectInfo", [&] { return buffer.size(); });
  if (map_whole(queue, buffer, size, CL_FALSE) != view.handle) {
    throw Error("the runtime moved pinned memory while a kernel used it");
  }
}

}  // namespace ferry::opencl
