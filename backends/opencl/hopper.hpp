#pragma once

#include "api.hpp"

namespace ferry::opencl {

/// In a kernel's PTX, it makes a comment of an instruction that only Hopper has.
inline constexpr std::string_view hoppers_mark = "//sm_90a: ";

/// NVIDIA's runtime compiles for sm_90, which lacks wgmma, but it takes PTX for sm_90a as a program's binary. This
/// builds the program again in that way, with the instructions that kernels/matrix/wgmma.cl marks as comments. Throws
/// Unsupported if the driver won't.
compute::program with_hoppers_instructions(compute::program const& program, compute::device const& device);

}  // namespace ferry::opencl
