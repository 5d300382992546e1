#pragma once

#include <optional>

#include "region.hpp"

// PyTorch, through its Python interface.

namespace ferry::python {

/// Finds the memory of the tensors of one call.
class TensorReader {
 public:
  /// Nothing for one that is more than its memory, so that only PyTorch can move it.
  std::optional<Region> read(nanobind::handle tensor);
  /// The same, even if it requires a gradient or is a negated view. Only PyTorch may copy that memory.
  std::optional<Region> locate(nanobind::handle tensor);
  /// Whether a copy of that memory is all that PyTorch would make of it.
  bool is_plain(Region const& located);

 private:
  std::optional<bool> is_recorded_;  ///< whether PyTorch must see every operation
  std::optional<bool> has_gradients_;
  int ordinal_ = -1;
  nanobind::object queue_;  ///< of that ordinal
};

/// Whether it is a Tensor or a Parameter, and no subclass. It is false until a tensor has been read, since the program
/// may not have PyTorch.
bool is_known_tensor(nanobind::handle value);

/// PyTorch's current one on a CUDA device.
nanobind::object tensor_queue(int ordinal);

/// With the strides that `.to()` gives, on the device of `queue`, or on the host if that is None.
nanobind::object new_tensor_like(Region const& source, nanobind::handle queue);
/// Of such a tensor. Nothing if PyTorch has given no plain one.
std::optional<Region> read_tensor_like(nanobind::handle tensor, Region const& source, nanobind::object queue);

nanobind::object move_by_pytorch(nanobind::handle tensor, nanobind::handle queue);
void copy_by_pytorch(nanobind::handle source, nanobind::handle target);
/// Whether that copy has ended when PyTorch returns.
bool pytorch_blocks_to_the_end(Region const& source, Region const& target);
/// So that autograd notices, as after an operation in place.
void note_change(nanobind::handle tensor);

}  // namespace ferry::python
