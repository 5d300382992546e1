#include "reader.hpp"

#include <nanobind/stl/vector.h>
#include <unordered_map>

#include "bindings.hpp"

namespace ferry::python {
namespace {

// What is static here is never freed, since Python may have ended by then. Nor does it have a lock, as a function's
// static variable has: the thread that fills it may give the GIL to one that would then wait for that lock.

template <typename Kept>
Kept& kept() {
  static Kept* one = nullptr;
  if (one == nullptr) one = new Kept;
  return *one;
}

nb::handle name_of(char const* text) { return PyUnicode_InternFromString(text); }

nb::handle from_package(std::string const& name, char const* function) {
  return nb::object(nb::module_::import_(("ferry." + name).c_str()).attr(function)).release();
}

struct Names {
  nb::handle data_ptr = name_of("data_ptr");
  nb::handle dtype = name_of("dtype");
  nb::handle get_device = name_of("get_device");
  nb::handle is_complex = name_of("is_complex");
  nb::handle is_conj = name_of("is_conj");
  nb::handle is_contiguous = name_of("is_contiguous");
  nb::handle is_cpu = name_of("is_cpu");
  nb::handle is_cuda = name_of("is_cuda");
  nb::handle is_neg = name_of("is_neg");
  nb::handle requires_grad = name_of("requires_grad");
  nb::handle shape = name_of("shape");
  nb::handle stride = name_of("stride");
};

/// Looks an element up once for each dtype.
class Elements {
 public:
  explicit Elements(nb::handle look_up) : look_up_(look_up) {}

  /// Nothing where `look_up` gives None.
  std::optional<Element> of(nb::object const& dtype) {
    if (auto const known = known_.find(dtype.ptr()); known != known_.end()) return known->second.second;
    auto const type = look_up_(dtype);
    auto element = type.is_none() ? std::nullopt : std::optional(Element(type));
    // NumPy makes some dtypes anew for each array.
    if (known_.size() > 256) known_.clear();
    known_.try_emplace(dtype.ptr(), dtype, element);
    return element;
  }

 private:
  nb::handle look_up_;
  std::unordered_map<PyObject*, std::pair<nb::object, std::optional<Element>>> known_;
};

struct Package : Names {
  nb::handle ndarray = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  nb::handle region_of = from_package("_frameworks", "region_of");
  nb::handle queues_for_pinned = from_package("_frameworks", "queues_for_pinned_memory");
  Elements elements{from_package("_elements", "from_numpy")};
};

struct Torch : Names {
  static nb::handle part(char const* name) { return from_package("_frameworks.torch", name); }

  nb::module_ torch = nb::module_::import_("torch");
  nb::object tensor = torch.attr("Tensor");
  nb::object parameter = torch.attr("nn").attr("Parameter");
  nb::object is_grad_enabled = torch.attr("is_grad_enabled");
  nb::object increment_version = torch.attr("autograd").attr("graph").attr("increment_version");
  nb::handle is_recorded = part("is_recorded");
  nb::handle current_queue = part("current_queue");
  Elements elements{part("element_of")};
};

/// Set once a tensor has been met. Before that, the program may not have PyTorch.
Torch* met_torch = nullptr;

Torch& torch() {
  met_torch = &kept<Torch>();
  return *met_torch;
}

bool is_true(nb::object const& flag) { return flag.ptr() == Py_True; }

bool has_plain_type(nb::handle tensor) {
  return tensor.type().is(torch().tensor) || tensor.type().is(torch().parameter);
}

std::vector<Layout::Axis> axes_of(nb::handle shape) {
  auto const lengths = nb::borrow<nb::tuple>(shape);
  std::vector<Layout::Axis> axes(lengths.size());
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i].length = nb::cast<std::int64_t>(lengths[i]);
  return axes;
}

Layout layout_of(nb::handle tensor, Element element) {
  auto axes = axes_of(tensor.attr(torch().shape));
  if (axes.empty() || is_true(tensor.attr(torch().is_contiguous)()))
    return Layout::in_c_order(std::move(element), std::move(axes));
  auto const strides = nb::borrow<nb::tuple>(tensor.attr(torch().stride)());
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i].stride = nb::cast<std::int64_t>(strides[i]) * element.size;
  return {std::move(element), std::move(axes)};
}

Handle address_of(nb::handle tensor) { return nb::cast<Handle>(tensor.attr(torch().data_ptr)()); }

}  // namespace

std::optional<Region> Reader::read(nb::handle array) {
  auto const& package = kept<Package>();
  if (array.type().is(package.ndarray)) return read_numpy(array);
  if (met_torch != nullptr && has_plain_type(array)) return read_tensor(array);
  auto const region = package.region_of(array, place_);
  if (region.is_none()) return read_tensor(array);
  return nb::cast<Region>(region);
}

bool Reader::is_plain(nb::handle tensor) {
  auto const& known = torch();
  if (!has_plain_type(tensor)) return false;
  if (!is_recorded_) is_recorded_ = is_true(known.is_recorded());
  if (*is_recorded_) return false;
  if (is_true(tensor.attr(known.requires_grad))) {
    if (!has_gradients_) has_gradients_ = is_true(known.is_grad_enabled());
    if (*has_gradients_) return false;
  }
  return !is_true(tensor.attr(known.is_neg)());
}

std::optional<Region> Reader::read_tensor(nb::handle tensor) {
  if (!is_plain(tensor)) return std::nullopt;
  auto& known = torch();
  nb::object const dtype = tensor.attr(known.dtype);
  auto element = known.elements.of(dtype);
  bool const on_host = is_true(tensor.attr(known.is_cpu));
  if (!element || (!on_host && !is_true(tensor.attr(known.is_cuda)))) return std::nullopt;
  if (is_true(dtype.attr(known.is_complex)) && is_true(tensor.attr(known.is_conj)())) return std::nullopt;

  std::optional<Region> region;
  try {
    auto const address = address_of(tensor);
    region = {.layout = layout_of(tensor, std::move(*element)),
              .owner = nb::borrow(tensor),
              .memory = address,
              .is_tensor = true};
  } catch (nb::python_error const& error) {
    // One that is sparse, or inside vmap, has no address. A nested one has no shape.
    if (error.matches(PyExc_RuntimeError)) return std::nullopt;
    throw;
  }
  if (region->memory == 0 && region->layout.bytes() != 0) return std::nullopt;
  if (!on_host) region->queue = current_queue(nb::cast<int>(tensor.attr(known.get_device)()));
  return region;
}

std::optional<Region> read_tensor_like(nb::handle tensor, Region const& source, nb::object queue) {
  if (!has_plain_type(tensor)) return std::nullopt;
  return Region{.layout = source.layout.is_dense() ? source.layout : layout_of(tensor, source.layout.element()),
                .owner = nb::borrow(tensor),
                .memory = address_of(tensor),
                .queue = std::move(queue),
                .is_tensor = true};
}

nb::object const& Reader::current_queue(int ordinal) {
  if (ordinal != ordinal_) queue_ = torch().current_queue(ordinal);
  ordinal_ = ordinal;
  return queue_;
}

Region read_numpy(nb::handle array) {
  auto& package = kept<Package>();
  auto element = package.elements.of(array.attr(package.dtype)).value();
  // With no format asked for, NumPy gives any dtype.
  Py_buffer buffer{};
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> const release(&buffer, PyBuffer_Release);

  std::vector<Layout::Axis> axes(static_cast<std::size_t>(buffer.ndim));
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i] = {buffer.shape[i], buffer.strides[i]};
  return {.layout = {std::move(element), std::move(axes)},
          .owner = nb::borrow(array),
          .memory = reinterpret_cast<Handle>(buffer.buf),
          .writable = buffer.readonly == 0};
}

std::vector<nb::object> queues_for_pinned_memory(bool of_tensor) {
  return nb::cast<std::vector<nb::object>>(kept<Package>().queues_for_pinned(of_tensor));
}

void note_change(nb::handle tensor) { torch().increment_version(tensor); }

}  // namespace ferry::python
