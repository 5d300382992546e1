// Layouts, regions and batches.

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "pairs.hpp"

namespace ferry::python {
namespace {

using namespace nb::literals;
using Numbers = std::vector<std::int64_t>;
using Places = nb::ndarray<std::int64_t const, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Layout layout_of(Numbers const& shape, nb::object element, std::optional<Numbers> const& strides) {
  if (strides && strides->size() != shape.size()) throw UsageError("an array needs a stride for each axis");
  std::vector<Layout::Axis> axes(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] < 0) throw UsageError("an array's axis has a negative length");
    axes[i] = {shape[i], strides ? (*strides)[i] : 0};
  }
  if (!strides) return Layout::in_c_order(Element(std::move(element)), std::move(axes));
  return {Element(std::move(element)), std::move(axes)};
}

nb::object of_each_axis(Layout const& layout, std::int64_t Layout::Axis::*number, std::int64_t unit = 1) {
  auto const& axes = layout.axes();
  auto tuple = nb::steal(PyTuple_New(static_cast<Py_ssize_t>(axes.size())));
  for (std::size_t i = 0; i < axes.size(); ++i)
    PyTuple_SetItem(tuple.ptr(), static_cast<Py_ssize_t>(i), nb::int_(axes[i].*number / unit).release().ptr());
  return tuple;
}

void bind_layouts(nb::module_& module) {
  using Axis = Layout::Axis;
  nb::class_<Layout>(module, "Layout")
      .def(
          "__init__",
          [](Layout* self, Numbers const& shape, nb::object element, std::optional<Numbers> const& strides) {
            new (self) Layout(layout_of(shape, std::move(element), strides));
          },
          "shape"_a, "element"_a, "strides"_a = nb::none())
      .def("__eq__", &Layout::operator==)
      .def_prop_ro("shape", [](Layout const& self) { return of_each_axis(self, &Axis::length); })
      .def_prop_ro("element", [](Layout const& self) { return self.element().type; })
      .def_prop_ro("strides", [](Layout const& self) { return of_each_axis(self, &Axis::stride); })
      .def_prop_ro("element_strides",
                   [](Layout const& self) {
                     return of_each_axis(self, &Axis::stride, std::max<std::int64_t>(self.element().size, 1));
                   })
      .def_prop_ro("nbytes", &Layout::bytes)
      .def_prop_ro("is_dense", &Layout::is_dense)
      .def_prop_ro("is_in_c_order", &Layout::is_in_c_order)
      .def_prop_ro("repeats", &Layout::repeats)
      .def("dense", &Layout::dense);
}

void bind_regions(nb::module_& module) {
  auto const make = [](Region* self, Layout const& layout, nb::object owner, Handle memory, nb::object queue,
                       std::uint64_t offset, bool writable) {
    if (!queue.is_none() && !nb::isinstance<OpenQueue>(queue)) throw nb::type_error("a region's queue must be a Queue");
    new (self) Region{layout, std::move(owner), memory, std::move(queue), offset, writable};
  };
  nb::class_<Region>(module, "Region")
      .def("__init__", make, "layout"_a, "owner"_a, "memory"_a, "queue"_a = nb::none(), "offset"_a = 0,
           "writable"_a = true)
      .def_ro("layout", &Region::layout)
      .def_ro("owner", &Region::owner)
      .def_ro("memory", &Region::memory)
      .def_ro("queue", &Region::queue)
      .def_ro("offset", &Region::offset)
      .def_ro("writable", &Region::writable)
      .def_ro("is_tensor", &Region::is_tensor);
  module.def("are_apart", are_apart);
  module.def("read_numpy", read_numpy);
  module.def("tensor_queue", tensor_queue);
}

Blocks::Index index_of(std::int64_t length, std::optional<Places> const& places) {
  if (!places) return {length, std::nullopt};
  return {length, std::span(places->data(), places->size())};
}

void bind_blocks(nb::module_& module) {
  auto const make = [](Blocks* self, std::int64_t source_length, std::optional<Places> const& sources,
                       std::int64_t target_length, std::optional<Places> const& targets) {
    new (self) Blocks(index_of(source_length, sources), index_of(target_length, targets));
  };
  nb::class_<Blocks>(module, "Blocks")
      .def("__init__", make, "source_length"_a, "sources"_a.none(), "target_length"_a, "targets"_a.none())
      .def_prop_ro("sources", &Blocks::sources)
      .def_prop_ro("targets", &Blocks::targets);
}

void bind_batches(nb::module_& module) {
  auto const make = [](Batch* self, nb::object const& place, bool targets_are_new, bool keeps_ties) {
    auto const new_ones = keeps_ties ? Batch::Targets::tied : Batch::Targets::new_ones;
    new (self) Batch(place, targets_are_new ? new_ones : Batch::Targets::given);
  };
  nb::class_<Batch>(module, "Batch")
      .def("__init__", make)
      .def("read", [](Batch& self, nb::handle array) { return self.reader().read(array); })
      .def("add", &Batch::add)
      .def("add_for_pytorch", &Batch::add_for_pytorch)
      .def("add_pairs", add_pairs)
      .def("add_blocks", &Batch::add_blocks)
      .def("move", &Batch::move)
      .def("upload_tensor", &Batch::upload_tensor, nb::arg(), nb::arg(), nb::arg().none())
      .def("download_tensor", &Batch::download_tensor)
      .def("follow", &Batch::follow)
      .def("wait_for", &Batch::wait_for, "region"_a.none())
      .def("run", &Batch::run);
}

}  // namespace

void bind_arrays(nb::module_& module) {
  bind_layouts(module);
  bind_regions(module);
  bind_blocks(module);
  bind_batches(module);
}

}  // namespace ferry::python
