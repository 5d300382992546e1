#pragma once

#include <cstdint>
#include <span>

#include "common/frames.hpp"

namespace ferry::trace {

/// A place in Python's code. It is valid until the thread returns to Python.
struct PythonFrame {
  void* code;
  int instruction;  ///< in bytes

  /// Differs for code that has taken the address of other code.
  [[nodiscard]] std::uint64_t fingerprint() const;
  [[nodiscard]] RawFrame describe() const;
};

/// Fills `frames` with this thread's, from the innermost, and returns those. There are none where the process has no
/// Python of a known version.
///
/// It doesn't take the GIL: the thread that has it may be waiting for a lock that this one holds.
std::span<PythonFrame> python_stack(std::span<PythonFrame> frames);

}  // namespace ferry::trace
