#pragma once

#include <optional>

#include "region.hpp"

namespace ferry::python {

/// Finds the memory of the arrays of one call. It reads PyTorch's and NumPy's itself, since a list may hold thousands,
/// and asks `ferry._frameworks` about the others.
class Reader {
 public:
  /// `place` is a `ferry._places.Place`.
  explicit Reader(nanobind::object place) : place_(std::move(place)) {}

  /// Nothing for a tensor that is more than its memory, so that only PyTorch can move it.
  std::optional<Region> read(nanobind::handle array);
  std::optional<Region> read_tensor(nanobind::handle tensor);

 private:
  bool is_plain(nanobind::handle tensor);
  nanobind::object const& current_queue(int ordinal);

  nanobind::object place_;
  std::optional<bool> is_recorded_;  ///< whether PyTorch must see every operation
  std::optional<bool> has_gradients_;
  int ordinal_ = -1;
  nanobind::object queue_;  ///< of that ordinal
};

/// Of a new tensor that PyTorch has made like `source`. It is on the device of `queue`, or on the host.
std::optional<Region> read_tensor_like(nanobind::handle tensor, Region const& source, nanobind::object queue);

/// Of a `numpy.ndarray`.
Region read_numpy(nanobind::handle array);

void copy_by_pytorch(nanobind::handle source, nanobind::handle target);
/// So that autograd notices, as after an operation in place.
void note_change(nanobind::handle tensor);

/// The libraries' current ones, in which a copy that doesn't block may still use pinned memory.
std::vector<nanobind::object> queues_for_pinned_memory(bool of_tensor);

}  // namespace ferry::python
