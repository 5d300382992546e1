#include "reader.hpp"

#include <bit>
#include <nanobind/ndarray.h>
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
  nb::handle copy = name_of("copy_");
  nb::handle data_ptr = name_of("data_ptr");
  nb::handle dtype = name_of("dtype");
  nb::handle is_conj = name_of("is_conj");
  nb::handle is_neg = name_of("is_neg");
  nb::handle requires_grad = name_of("requires_grad");
};

/// Looks an element up once for each of a library's keys.
template <typename Key>
class Elements {
 public:
  /// `look_up` gives the element, or None. `holder` keeps the key's meaning.
  template <typename LookUp>
  std::optional<Element> of(Key key, nb::handle holder, LookUp look_up) {
    if (auto const known = known_.find(key); known != known_.end()) return known->second.second;
    nb::object const type = look_up();
    auto element = type.is_none() ? std::nullopt : std::optional(Element(type));
    // NumPy makes some dtypes anew for each array.
    if (known_.size() > 256) known_.clear();
    known_.try_emplace(key, nb::borrow(holder), element);
    return element;
  }

 private:
  std::unordered_map<Key, std::pair<nb::object, std::optional<Element>>> known_;
};

struct Package : Names {
  nb::handle ndarray = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  nb::handle region_of = from_package("_frameworks", "region_of");
  nb::handle queues_for_pinned = from_package("_frameworks", "queues_for_pinned_memory");
  nb::handle element_of = from_package("_elements", "from_numpy");
  Elements<PyObject*> elements;
};

struct Torch : Names {
  static nb::handle part(char const* name) { return from_package("_frameworks.torch", name); }

  nb::module_ torch = nb::module_::import_("torch");
  nb::object tensor = torch.attr("Tensor");
  nb::object parameter = torch.attr("nn").attr("Parameter");
  nb::object to_dlpack = nb::module_::import_("torch.utils.dlpack").attr("to_dlpack");
  nb::object is_grad_enabled = torch.attr("is_grad_enabled");
  nb::object increment_version = torch.attr("autograd").attr("graph").attr("increment_version");
  nb::handle is_recorded = part("is_recorded");
  nb::handle current_queue = part("current_queue");
  nb::handle element_of = from_package("_elements", "find_dlpack");
  Elements<std::uint32_t> elements;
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

constexpr int dlpack_host = nb::device::cpu::value;
constexpr int dlpack_cuda = nb::device::cuda::value;

struct Described {
  Region region;
  std::optional<int> ordinal;
  bool is_complex;
};

std::optional<Described> described_by(nb::dlpack::dltensor const& facts, nb::handle tensor) {
  auto const [device_type, ordinal] = facts.device;
  auto const type = facts.dtype;
  auto element = torch().elements.of(std::bit_cast<std::uint32_t>(type), nb::none(), [&] {
    return torch().element_of(nb::make_tuple(type.code, type.bits, type.lanes));
  });
  if (!element || (device_type != dlpack_host && device_type != dlpack_cuda)) return std::nullopt;

  std::vector<Layout::Axis> axes(static_cast<std::size_t>(facts.ndim));
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i] = {facts.shape[i], facts.strides[i] * element->size};
  Layout layout(std::move(*element), std::move(axes));
  if (facts.data == nullptr && layout.bytes() != 0) return std::nullopt;
  auto const address = reinterpret_cast<Handle>(facts.data) + facts.byte_offset;
  return Described{{.layout = std::move(layout), .owner = nb::borrow(tensor), .memory = address, .is_tensor = true},
                   device_type == dlpack_cuda ? std::optional(ordinal) : std::nullopt,
                   type.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex)};
}

/// One call for DLPack's description takes a third as long as asking for each fact.
std::optional<Described> describe(nb::handle tensor) {
  nb::object capsule;
  try {
    capsule = torch().to_dlpack(tensor);
  } catch (nb::python_error const& error) {
    // It has none for a tensor that is sparse, nested, quantized or inside vmap.
    if (error.matches(PyExc_RuntimeError) || error.matches(PyExc_BufferError)) return std::nullopt;
    throw;
  }
  auto const* const facts = static_cast<nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (facts == nullptr) throw nb::python_error();
  return described_by(*facts, tensor);
}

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
  auto found = describe(tensor);
  if (!found || (found->is_complex && is_true(tensor.attr(torch().is_conj)()))) return std::nullopt;
  if (found->ordinal) found->region.queue = current_queue(*found->ordinal);
  return std::move(found->region);
}

std::optional<Region> read_tensor_like(nb::handle tensor, Region const& source, nb::object queue) {
  if (!has_plain_type(tensor)) return std::nullopt;
  if (source.layout.is_dense()) {
    auto const address = nb::cast<Handle>(tensor.attr(torch().data_ptr)());
    return Region{source.layout, nb::borrow(tensor), address, std::move(queue), 0, true, true};
  }
  auto found = describe(tensor);
  if (!found) return std::nullopt;
  found->region.queue = std::move(queue);
  return std::move(found->region);
}

nb::object const& Reader::current_queue(int ordinal) {
  if (ordinal != ordinal_) queue_ = torch().current_queue(ordinal);
  ordinal_ = ordinal;
  return queue_;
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

void copy_by_pytorch(nb::handle source, nb::handle target) { target.attr(torch().copy)(source); }

void note_change(nb::handle tensor) { torch().increment_version(tensor); }

}  // namespace ferry::python
