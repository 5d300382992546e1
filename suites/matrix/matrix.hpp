#pragma once

#include <ferry/case.hpp>

#include "own_products.hpp"

namespace ferry::suites {

/// The case compute:matrix is made with the defaults. Tests put in other kernels, and a smaller product.
struct MatrixSetup {
  OwnProducts::FindKernel find_kernel = OwnProducts::built_in;
  /// Stands for the device wherever its architecture decides.
  std::optional<DeviceInfo> facts{};
  std::uint64_t library_order = 8192;
};

Case matrix_case(MatrixSetup const& setup = {});

}  // namespace ferry::suites
