#include "hopper.hpp"

#include <boost/algorithm/string/erase.hpp>

namespace ferry::opencl {

compute::program with_hoppers_instructions(compute::program const& program, compute::device const& device) {
  auto const binary = attempt("clGetProgramInfo", [&] { return program.binary(); });
  std::string ptx(binary.begin(), binary.end());

  constexpr std::string_view target = ".target sm_90";
  auto const place = ptx.find(target);
  if (place == std::string::npos) throw Unsupported("this driver's OpenCL can't reach Hopper's matrix units; use CUDA");
  if (ptx[place + target.size()] != 'a') ptx.insert(place + target.size(), "a");
  boost::algorithm::erase_all(ptx, hoppers_mark);

  auto* const id = device.id();
  auto const context = attempt("clGetProgramInfo", [&] { return program.get_context(); });
  auto const size = ptx.size();
  auto const* bytes = reinterpret_cast<unsigned char const*>(ptx.data());
  cl_int status = CL_SUCCESS;
  compute::program changed(clCreateProgramWithBinary(context, 1, &id, &size, &bytes, nullptr, &status), false);
  if (status == CL_SUCCESS) status = clBuildProgram(changed, 1, &id, "", nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    throw Unsupported("this driver's OpenCL refuses Hopper's matrix instructions; use CUDA");
  }
  check(status, "clBuildProgram");
  return changed;
}

}  // namespace ferry::opencl
