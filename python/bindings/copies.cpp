// Devices, queues and memory.

#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <ferry/backends.hpp>

#include "base/pages.hpp"
#include "bindings.hpp"
#include "open_queue.hpp"

namespace ferry::python {
namespace {

using Block = Recycler::Block;

void read_file(OpenQueue& queue, int descriptor,
               std::function<std::optional<std::pair<std::uint64_t, View>>()> const& next) {
  queue.read(SourceFile(descriptor), [&]() -> std::optional<FilePart> {
    auto const part = next();
    if (!part) return std::nullopt;
    return FilePart{part->first, part->second};
  });
}

nb::ndarray<nb::numpy, std::uint8_t> host_bytes(std::size_t size) {
  auto block = host_recycler().take(size);
  auto* const data = block.memory.buffer.view().data();
  return {data, {size}, nb::cast(std::move(block))};
}

void bind_memory(nb::module_& module) {
  nb::class_<View> const view(module, "View");

  nb::class_<Block>(module, "Block")
      .def_prop_ro("handle",
                   [](Block const& block) { return reinterpret_cast<Handle>(block.memory.buffer.view().handle); })
      .def_prop_ro("is_shared", [](Block const& block) { return block.memory.shared; })
      .def("share", [](Block& block) { block.memory.shared = true; });

  module.def("want_huge_pages",
             [](Handle address, std::uint64_t size) { want_huge_pages(from_handle<std::byte*>(address), size); });
  module.def("most_kept_on_host", [] { return host_recycler().limit(); });
  module.attr("recycled_from") = recycled_from;
  module.def("host_bytes", host_bytes);
  module.def("trim_host", [] { return host_recycler().trim(); });
}

void bind_devices(nb::module_& module) {
  using Shared = std::shared_ptr<OpenDevice>;
  nb::class_<OpenDevice>(module, "Device")
      .def_prop_ro("id", [](OpenDevice const& open) { return open.device->info().id; })
      .def_ro("cuda_ordinal", &OpenDevice::cuda_ordinal)
      .def("view", &OpenDevice::view)
      .def("allocate",
           [](OpenDevice& open, std::uint64_t size, bool may_wait) { return open.memory->take(size, may_wait); })
      .def("settle", [](OpenDevice& open) { open.memory->settle(); })
      .def("trim", [](OpenDevice& open) { return open.memory->trim(); })
      .def("synchronize", &OpenDevice::synchronize, WithoutGil())
      .def("adopt", [](Shared const& open, Handle queue) { return OpenQueue(open, queue); })
      .def("new_queue", [](Shared const& open) { return OpenQueue(open); });

  module.def(
      "open_device", [](std::string const& which) { return open_found(open_device(which)); }, WithoutGil());
  module.def("open_cuda", open_cuda, WithoutGil());
  module.def("open_opencl", open_opencl, WithoutGil());
  module.def("current_cuda_ordinal", current_cuda_ordinal);
  module.def("cuda_ordinal_of", cuda_ordinal_of);
}

void bind_queues(nb::module_& module) {
  nb::class_<OpenQueue>(module, "Queue")
      .def_prop_ro("device", &OpenQueue::device)
      .def_prop_ro("handle", &OpenQueue::handle)
      .def("wait", &OpenQueue::wait, WithoutGil())
      .def("await_work", &OpenQueue::await_work, WithoutGil())
      .def("finish", &OpenQueue::finish, WithoutGil())
      .def("read", read_file, WithoutGil());
}

}  // namespace

void bind_copies(nb::module_& module) {
  bind_memory(module);
  bind_devices(module);
  bind_queues(module);
}

}  // namespace ferry::python
