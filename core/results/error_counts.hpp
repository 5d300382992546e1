#pragma once

#include <ferry/hardware.hpp>

namespace ferry {

inline bool is_corrected_on_link(ErrorKind kind) {
  return kind == ErrorKind::replays || kind == ErrorKind::aer_corrected;
}

/// It comes of a program's own fault. NVIDIA's device plugin for Kubernetes keeps a GPU in service after these.
inline bool is_a_programs_xid(std::uint64_t code) {
  return code == 13 || code == 31 || code == 43 || code == 45 || code == 68;
}

/// Whether a count is evidence by itself, however long it took to grow. docs/methods.md has the limits.
inline bool is_high(ErrorKind kind, std::uint64_t count) {
  switch (kind) {
    case ErrorKind::ecc_uncorrected:
      return count >= 1;
    case ErrorKind::remapped_rows:
    case ErrorKind::aer_uncorrected:
      return count >= 10;
    default:
      return count >= 1000;
  }
}

}  // namespace ferry
