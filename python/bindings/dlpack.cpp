// DLPack's capsules, in and out.

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <ferry/error.hpp>

#include "bindings.hpp"
#include "open_device.hpp"

namespace ferry::python {
namespace {

using ElementCode = std::tuple<std::uint8_t, std::uint8_t, std::uint16_t>;

struct Imported {
  nb::ndarray<nb::ro> array;
  bool writable = false;
};

Imported import_capsule(nb::handle capsule) {
  // Only the newer kind of capsule can say that its memory may be written.
  bool const versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
  if (nb::ndarray<> array; versioned && nb::try_cast(capsule, array, false)) return {nb::ndarray<nb::ro>(array), true};
  if (nb::ndarray<nb::ro> array; nb::try_cast(capsule, array, false)) return {array, false};
  throw UsageError("__dlpack__ gave no capsule that Ferry can read");
}

std::vector<std::int64_t> for_each_axis(Imported const& imported, std::int64_t const* values) {
  return {values, values + imported.array.ndim()};
}

nb::ndarray<nb::array_api> export_array(nb::handle owner, Handle data, std::vector<std::size_t> const& shape,
                                        std::vector<std::int64_t> const& strides, ElementCode const& element,
                                        std::pair<int, int> device) {
  if (strides.size() != shape.size()) throw UsageError("an array needs a stride for each axis");
  auto const [code, bits, lanes] = element;
  return {from_handle<void*>(data), shape.size(),        shape.data(), owner,
          strides.data(),           {code, bits, lanes}, device.first, device.second};
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  nb::class_<Imported>(module, "Imported")
      .def_ro("writable", &Imported::writable)
      .def_prop_ro("address", [](Imported const& self) { return reinterpret_cast<Handle>(self.array.data()); })
      .def_prop_ro("shape", [](Imported const& self) { return for_each_axis(self, self.array.shape_ptr()); })
      .def_prop_ro("strides", [](Imported const& self) { return for_each_axis(self, self.array.stride_ptr()); })
      .def_prop_ro("element", [](Imported const& self) {
        auto const [code, bits, lanes] = self.array.dtype();
        return ElementCode(code, bits, lanes);
      });
  module.def("import_capsule", import_capsule);
  module.def("export_array", export_array, nb::rv_policy::reference);
}

}  // namespace ferry::python
