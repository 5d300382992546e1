#include <ferry/opencl.hpp>

#include "bare.hpp"
#include "base/pages.hpp"
#include "measure/runner/payload.hpp"

namespace ferry::bench {

Contender bare_opencl(Device& device, BareCopy const& copy) {
  namespace compute = boost::compute;
  return [copy, context = opencl::context(device)] {
    compute::command_queue queue(context, context.get_device());
    compute::buffer const remote(context, copy.size);
    compute::buffer const pinned(context, copy.size, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    auto const pages = map_pages(copy.size);
    void* const host =
        copy.pinned ? queue.enqueue_map_buffer(pinned, CL_MAP_READ | CL_MAP_WRITE, 0, copy.size) : pages.get();
    generate_payload(1, 0, {static_cast<std::byte*>(host), copy.size});
    queue.enqueue_write_buffer(remote, 0, copy.size, host);

    auto const once = [&] {
      opencl::check(copy.upload
                        ? clEnqueueWriteBuffer(queue, remote.get(), CL_FALSE, 0, copy.size, host, 0, nullptr, nullptr)
                        : clEnqueueReadBuffer(queue, remote.get(), CL_FALSE, 0, copy.size, host, 0, nullptr, nullptr),
                    "the copy");
      opencl::check(clFinish(queue), "clFinish");
    };
    time_calls(copy.samples, once);
    auto const time = time_calls(copy.samples, once);
    if (copy.pinned) queue.enqueue_unmap_buffer(pinned, host).wait();
    return time;
  };
}

}  // namespace ferry::bench
