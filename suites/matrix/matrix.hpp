#pragma once

#include <ferry/case.hpp>

namespace ferry::suites {

/// The case compute:matrix. The library's matrices have that many rows and columns.
Case matrix_case(std::uint64_t library_order = 8192);

}  // namespace ferry::suites
