#include "reader.hpp"

#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "kept.hpp"

namespace ferry::python {
namespace {

struct Package {
  nb::handle dtype = name_of("dtype");
  nb::object ndarray = from_module("numpy", "ndarray");
  nb::object region_of = from_module("ferry._frameworks", "region_of");
  nb::object queues_for_pinned = from_module("ferry._frameworks", "queues_for_pinned_memory");
  nb::object element_of = from_module("ferry._elements", "from_numpy");
  Elements<PyObject*> elements;
};

}  // namespace

std::optional<Region> Reader::read(nb::handle array) {
  auto const& package = kept<Package>();
  if (array.type().is(package.ndarray)) return read_numpy(array);
  if (is_known_tensor(array)) return tensors.read(array);
  auto const region = package.region_of(array, place_);
  if (region.is_none()) return tensors.read(array);
  return nb::cast<Region>(region);
}

Region read_numpy(nb::handle array) {
  auto& package = kept<Package>();
  nb::object const dtype = array.attr(package.dtype);
  auto element = package.elements.of(dtype.ptr(), dtype, [&] { return package.element_of(dtype); });
  // With no format asked for, NumPy gives any dtype.
  Py_buffer buffer{};
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> const release(&buffer, PyBuffer_Release);

  std::vector<Layout::Axis> axes(static_cast<std::size_t>(buffer.ndim));
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i] = {buffer.shape[i], buffer.strides[i]};
  return {.layout = {std::move(element).value(), std::move(axes)},
          .owner = nb::borrow(array),
          .memory = reinterpret_cast<Handle>(buffer.buf),
          .writable = buffer.readonly == 0};
}

std::vector<nb::object> queues_for_pinned_memory(bool of_tensor) {
  return nb::cast<std::vector<nb::object>>(kept<Package>().queues_for_pinned(of_tensor));
}

}  // namespace ferry::python
