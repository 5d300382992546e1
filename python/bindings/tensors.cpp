#include "tensors.hpp"

#include <bit>
#include <nanobind/ndarray.h>

#include "bindings.hpp"
#include "kept.hpp"
#include "recycler.hpp"

namespace ferry::python {
namespace {

struct Torch {
  nb::handle copy = name_of("copy_");
  nb::handle current_level = name_of("_current_level");
  nb::handle data_ptr = name_of("data_ptr");
  nb::handle is_conj = name_of("is_conj");
  nb::handle is_neg = name_of("is_neg");
  nb::handle raw_stream = name_of("_cuda_getCurrentRawStream");
  nb::handle requires_grad = name_of("requires_grad");
  nb::handle to = name_of("to");

  nb::object core = nb::module_::import_("torch._C");
  nb::object forward_gradients = nb::module_::import_("torch.autograd.forward_ad");
  nb::object tensor = from_module("torch", "Tensor");
  nb::object parameter = from_module("torch.nn", "Parameter");
  nb::object empty_like = from_module("torch", "empty_like");
  nb::object is_grad_enabled = from_module("torch", "is_grad_enabled");
  nb::object is_tracing = core.attr("_is_tracing");
  nb::object increment_version = from_module("torch.autograd.graph", "increment_version");
  nb::object to_dlpack = from_module("torch.utils.dlpack", "to_dlpack");

  nb::object cuda_queue = from_module("ferry._places", "cuda_queue");
  nb::object device_of = from_module("ferry._frameworks.torch", "device_of");
  nb::object host = device_of(nb::none());
  nb::object large_on_host = from_module("ferry._frameworks.torch_storages", "new_tensor_like");
  nb::object element_of = from_module("ferry._elements", "find_dlpack");
  Elements<std::uint32_t> elements;
};

Torch* met_torch = nullptr;

Torch& torch() {
  met_torch = &kept<Torch>();
  return *met_torch;
}

bool is_true(nb::object const& flag) { return flag.ptr() == Py_True; }

bool has_plain_type(nb::handle tensor) {
  return tensor.type().is(torch().tensor) || tensor.type().is(torch().parameter);
}

/// By torch.jit.trace, or for gradients in forward mode.
bool is_recorded() {
  return is_true(torch().is_tracing()) || nb::cast<int>(torch().forward_gradients.attr(torch().current_level)) >= 0;
}

nb::object device_with(nb::handle queue) {
  if (queue.is_none()) return torch().host;
  return torch().device_of(nb::inst_ptr<OpenQueue>(queue)->device()->cuda_ordinal.value_or(0));
}

constexpr int dlpack_host = nb::device::cpu::value;
constexpr int dlpack_cuda = nb::device::cuda::value;

struct Described {
  Region region;
  std::optional<int> ordinal;
};

std::optional<Described> described_by(nb::dlpack::dltensor const& facts, nb::handle tensor) {
  auto const [device_type, ordinal] = facts.device;
  auto const type = facts.dtype;
  auto element = torch().elements.of(std::bit_cast<std::uint32_t>(type), nb::none(), [&] {
    return torch().element_of(nb::make_tuple(type.code, type.bits, type.lanes));
  });
  if (!element || (device_type != dlpack_host && device_type != dlpack_cuda)) return std::nullopt;

  element->is_complex = type.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);
  std::vector<Layout::Axis> axes(static_cast<std::size_t>(facts.ndim));
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i] = {facts.shape[i], facts.strides[i] * element->size};
  Layout layout(std::move(*element), std::move(axes));
  if (facts.data == nullptr && layout.bytes() != 0) return std::nullopt;
  auto const address = reinterpret_cast<Handle>(facts.data) + facts.byte_offset;
  return Described{{.layout = std::move(layout), .owner = nb::borrow(tensor), .memory = address, .is_tensor = true},
                   device_type == dlpack_cuda ? std::optional(ordinal) : std::nullopt};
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

std::optional<Region> TensorReader::locate(nb::handle tensor) {
  auto found = has_plain_type(tensor) ? describe(tensor) : std::nullopt;
  if (!found) return std::nullopt;
  if (auto const ordinal = found->ordinal) {
    if (*ordinal != ordinal_) queue_ = tensor_queue(*ordinal);
    ordinal_ = *ordinal;
    found->region.queue = queue_;
  }
  return std::move(found->region);
}

bool TensorReader::is_plain(Region const& located) {
  auto const& known = torch();
  auto const& tensor = located.owner;
  if (!is_recorded_) is_recorded_ = is_recorded();
  if (*is_recorded_) return false;
  if (is_true(tensor.attr(known.requires_grad))) {
    if (!has_gradients_) has_gradients_ = is_true(known.is_grad_enabled());
    if (*has_gradients_) return false;
  }
  if (located.layout.element().is_complex && is_true(tensor.attr(known.is_conj)())) return false;
  return !is_true(tensor.attr(known.is_neg)());
}

std::optional<Region> TensorReader::read(nb::handle tensor) {
  auto region = locate(tensor);
  if (region && !is_plain(*region)) region.reset();
  return region;
}

bool is_known_tensor(nb::handle value) { return met_torch != nullptr && has_plain_type(value); }

// torch.cuda.current_stream takes half as long as a small copy. This is what PyTorch's own compiled code calls.
nb::object tensor_queue(int ordinal) {
  return torch().cuda_queue(ordinal, torch().core.attr(torch().raw_stream)(ordinal));
}

nb::object new_tensor_like(Region const& source, nb::handle queue) {
  if (queue.is_none() && source.layout.bytes() >= recycled_from) return torch().large_on_host(source.owner);
  return torch().empty_like(source.owner, nb::arg("device") = device_with(queue));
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

nb::object move_by_pytorch(nb::handle tensor, nb::handle queue) { return tensor.attr(torch().to)(device_with(queue)); }

void copy_by_pytorch(nb::handle source, nb::handle target) { target.attr(torch().copy)(source); }

// Otherwise it leaves a kernel to put the elements in their places.
bool pytorch_blocks_to_the_end(Region const& source, Region const& target) {
  return target.on_host() || (source.on_host() && target.layout.is_in_c_order());
}

void note_change(nb::handle tensor) { torch().increment_version(tensor); }

}  // namespace ferry::python
