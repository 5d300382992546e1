// Compiling files of kernels, Ferry's own and a program's.

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "base/lull.hpp"
#include "device.hpp"
#include "device/kernel_errors.hpp"
#include "facts.hpp"
#include "hopper.hpp"

namespace ferry::opencl {
namespace {

constexpr std::string_view dialect =
#include "dialect.inc"
    ;

// Several files, so that a program that only copies doesn't wait for the arithmetic to compile.
constexpr KernelFile copying{"Ferry",
#include "copying.inc"
                             , nullptr};
constexpr KernelFile computing{"Ferry",
#include "computing.inc"
                               , nullptr};
constexpr KernelFile testing{"Ferry",
#include "testing.inc"
                             , nullptr};
constexpr KernelFile multiplying{"Ferry",
#include "matrix.inc"
                                 , nullptr};

bool is_computing(std::string_view kernel) { return kernel.starts_with("memory_") || kernel.starts_with("compute_"); }

}  // namespace

Kernel const& OpenclDevice::kernel(std::string const& name) {
  if (auto const colon = name.find(':'); colon != std::string::npos) {
    return find(multiplying, name.substr(0, colon), name.substr(colon + 1));
  }
  if (name.starts_with("test_")) return find(testing, name);
  return find(is_computing(name) ? computing : copying, name);
}

Kernel const& OpenclDevice::load(KernelFile const& file, std::string const& name) { return find(file, name); }

compute::program OpenclDevice::compile_matrix_kernels(std::string const& type) {
  auto options = "-DTYPE=" + boost::algorithm::to_upper_copy(type, std::locale::classic());
  if (auto const size = sub_group_for_matrices(device_)) options += fmt::format(" -DINTEL_SUB_GROUP={}", *size);
  return compile(multiplying, options);
}

compute::program OpenclDevice::compile(KernelFile const& file, std::string options) {
  Lull const lull(Lull::For::compiling);
  options += " -w";  // PoCL would count warnings on the program's standard error
  if (supports(Feature::textures)) options += " -DWITH_TEXTURES";
  if (supports(Feature::async_shared)) options += " -DWITH_ASYNC";
  if (supports(Feature::fp16)) options += " -DWITH_FP16";
  if (supports(Feature::fp64)) options += " -DWITH_FP64";
  if (info_.kind == DeviceKind::cpu) options += " -DON_CPU";
  if (info_.architecture.starts_with("sm_")) options += " -DNVIDIA_SM=" + info_.architecture.substr(3);
  // A compiler takes a byte order mark only at the very start.
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  auto const source = file.source.substr(file.source.starts_with(mark) ? mark.size() : 0);
  auto const program = build(*this, fmt::format("{}\n#line 1 {:?}\n{}", dialect, file.name, source), options);
  bool const has_wgmma = info_.architecture == "sm_90" && source.find(hoppers_mark) != std::string_view::npos;
  return has_wgmma ? with_hoppers_instructions(program, device_) : program;
}

Kernel const& OpenclDevice::find(KernelFile const& file, std::string const& name, std::string const& matrix_type) {
  refuse_if_forked();
  std::scoped_lock const lock(mutex_);
  auto& program = programs_[{file.source.data(), matrix_type}];
  if (auto const found = program.kernels.find(name); found != program.kernels.end()) return found->second;
  if (program.handle.get() == nullptr) {
    program.handle = matrix_type.empty() ? compile(file, "") : compile_matrix_kernels(matrix_type);
  }

  cl_int status = CL_SUCCESS;
  compute::kernel const handle(clCreateKernel(program.handle, name.c_str(), &status), false);
  if (status == CL_INVALID_KERNEL_NAME) refuse_kernel(file, name);
  check(status, "clCreateKernel");
  auto const parameters = attempt("clGetKernelInfo", [&] { return handle.arity(); });
  auto const [block, shared] = attempt("clGetKernelWorkGroupInfo", [&] {
    return std::pair<std::size_t, cl_ulong>(
        std::min(handle.get_work_group_info<std::size_t>(device_, CL_KERNEL_WORK_GROUP_SIZE),
                 device_.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0)),
        device_.local_memory_size());
  });
  auto& kernel = program.kernels[name];
  kernel.handle = handle;
  kernel.name = name;
  kernel.context = context().get();
  kernel.parameters = parameters;
  kernel.largest_block = block;
  kernel.most_shared_bytes = shared;
  return kernel;
}

}  // namespace ferry::opencl
