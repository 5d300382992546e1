// One tensor that is small or pinned, for which the driver's call is the fastest way. A Batch would cost a third as
// much again. Each function gives None or false for any other call.

#include "bindings.hpp"
#include "kept.hpp"
#include "recycler.hpp"
#include "tensors.hpp"

namespace ferry::python {
namespace {

struct Gpus {
  nb::object ordinal_for = from_module("ferry._frameworks.torch", "ordinal_for");
  bool are_several = nb::cast<int>(from_module("torch.cuda", "device_count")()) > 1;
};

bool suits_the_driver(Region const& on_host) {
  bool const is_small = on_host.layout.bytes() < recycled_from;
  // Another GPU may have work on pinned memory.
  if (kept<Gpus>().are_several) return is_small && !is_pinned(on_host.memory);
  return is_small || (on_host.layout.is_dense() && is_pinned(on_host.memory));
}

void await_work(nb::handle queue) {
  GilReleased const released;
  nb::inst_ptr<OpenQueue>(queue)->await_work();
}

/// They lie alike, without gaps, and one is on the host.
void copy_across(Region const& source, Region const& target) {
  auto const view_of = [](Region const& end) {
    return View{from_handle<void*>(end.memory), 0, end.layout.bytes(),
                end.on_host() ? MemoryKind::pageable : MemoryKind::device};
  };
  auto& queue = (source.on_host() ? target : source).open_queue();
  GilReleased const released;
  queue.copy_by_driver(view_of(source), view_of(target));
}

/// `queue` is the result's, or None for the host.
nb::object move(TensorReader& reader, Region const& source, nb::object const& queue) {
  if (!source.layout.is_dense()) return nb::none();
  if (reader.is_plain(source)) {
    auto result = new_tensor_like(source, queue);
    if (auto const target = read_tensor_like(result, source, queue)) {
      copy_across(source, *target);
      return result;
    }
  }
  await_work(source.on_host() ? queue : source.queue);
  return move_by_pytorch(source.owner, queue);
}

nb::object upload_alone(nb::handle array, nb::handle place) {
  TensorReader reader;
  auto const source = is_known_tensor(array) ? reader.locate(array) : std::nullopt;
  if (!source || !source->on_host()) return nb::none();
  auto const ordinal = kept<Gpus>().ordinal_for(place);
  if (ordinal.is_none() || !suits_the_driver(*source)) return nb::none();
  return move(reader, *source, tensor_queue(nb::cast<int>(ordinal)));
}

nb::object download_alone(nb::handle array) {
  TensorReader reader;
  auto const source = is_known_tensor(array) ? reader.locate(array) : std::nullopt;
  if (!source || source->on_host() || source->layout.bytes() >= recycled_from) return nb::none();
  return move(reader, *source, nb::none());
}

bool copy_alone(nb::handle source_array, nb::handle target_array) {
  if (!is_known_tensor(source_array) || !is_known_tensor(target_array)) return false;
  TensorReader reader;
  auto const source = reader.locate(source_array);
  auto const target = reader.locate(target_array);
  if (!source || !target || source->on_host() == target->on_host()) return false;
  if (!source->layout.has_shape_of(target->layout) || target->layout.repeats()) return false;
  if (!suits_the_driver(source->on_host() ? *source : *target)) return false;

  bool const lie_alike = source->layout.is_dense() && source->layout == target->layout;
  if (lie_alike && reader.is_plain(*source) && reader.is_plain(*target)) {
    note_change(target_array);
    copy_across(*source, *target);
    return true;
  }
  bool const has_only_gaps =
      source->layout.matches(target->layout) && !(source->layout.is_dense() && target->layout.is_dense());
  if (has_only_gaps || source->layout.bytes() >= recycled_from) return false;
  await_work(source->on_host() ? target->queue : source->queue);
  copy_by_pytorch(source_array, target_array);
  if (pytorch_blocks_to_the_end(*source, *target)) return true;
  GilReleased const released;
  target->open_queue().finish();
  return true;
}

}  // namespace

void bind_alone(nb::module_& module) {
  module.def("upload_alone", upload_alone, nb::arg().none(), nb::arg());
  module.def("download_alone", download_alone, nb::arg().none());
  module.def("copy_alone", copy_alone, nb::arg().none(), nb::arg().none());
}

}  // namespace ferry::python
