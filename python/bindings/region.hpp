#pragma once

#include "layout.hpp"
#include "open_queue.hpp"

namespace ferry::python {

/// An array's memory, apart from the library that it belongs to.
struct Region {
  [[nodiscard]] bool on_host() const { return queue.is_none(); }
  /// Of device memory.
  [[nodiscard]] OpenQueue& open_queue() const { return *nanobind::inst_ptr<OpenQueue>(queue); }
  [[nodiscard]] OpenDevice* device() const { return on_host() ? nullptr : open_queue().device().get(); }

  Layout layout;
  nanobind::object owner;                     ///< keeps the memory alive
  Handle memory = 0;                          ///< an address, or a cl_mem
  nanobind::object queue = nanobind::none();  ///< of device memory: the Queue in which work on it is ordered
  std::uint64_t offset = 0;                   ///< from `memory` to the first element
  bool writable = true;
  bool is_tensor = false;
};

}  // namespace ferry::python
