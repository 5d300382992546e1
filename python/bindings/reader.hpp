#pragma once

#include "tensors.hpp"

namespace ferry::python {

/// Finds the memory of the arrays of one call. It reads PyTorch's and NumPy's itself, since a list may hold thousands,
/// and asks `ferry._frameworks` about the others.
class Reader {
 public:
  /// `place` is a `ferry._places.Place`.
  explicit Reader(nanobind::object place) : place_(std::move(place)) {}

  /// Nothing for a tensor that only PyTorch can move.
  std::optional<Region> read(nanobind::handle array);

  TensorReader tensors;

 private:
  nanobind::object place_;
};

/// Of a `numpy.ndarray`.
Region read_numpy(nanobind::handle array);

/// The libraries' current ones, in which a copy that doesn't block may still use pinned memory.
std::vector<nanobind::object> queues_for_pinned_memory(bool of_tensor);

}  // namespace ferry::python
