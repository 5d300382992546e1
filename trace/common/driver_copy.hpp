#pragma once

#include <cstddef>

namespace ferry::trace {

/// A call of one of the CUDA driver's plain copies.
struct DriverCopy {
  enum class Way { upload, download, by_addresses };

  void* target;
  void const* source;
  std::size_t size;
  Way way;
  void* stream;  ///< never null, whose meaning depends on the call
};

/// Makes the copy and waits for it, if it is large, pageable and beyond doubt. Otherwise it returns false, and the
/// program's own call is still to be made.
using Reroute = bool(DriverCopy const& copy) noexcept;

/// How boost's library meets its auditor, which the dynamic linker keeps apart from all other libraries: it looks its
/// own Reroute up by this name. The auditor notes the address, and answers with another.
inline constexpr char const* reroute_name = "ferry_reroute_cuda";

}  // namespace ferry::trace
