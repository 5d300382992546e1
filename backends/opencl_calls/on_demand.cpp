// Finds the system's ICD loader when a call is first made. So Ferry starts on a machine with no loader, and needn't
// bring one that would know less of the machine than its own does.

#include <dlfcn.h>
#include <string>

#include <ferry/error.hpp>

#include "opencl_calls/indirect.hpp"

/// A program gets the calls as if it were linked to the loader, so that a preloaded tool sees them. A module must leave
/// the process's other libraries their own loader.
constexpr bool is_in_program = FERRY_IN_PROGRAM;

void* ferry::find_opencl_call(char const* name, std::size_t /*place_in_dispatch*/) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW | (is_in_program ? RTLD_GLOBAL : RTLD_LOCAL));
  if (loader == nullptr) {
    throw NoDevice(
        "no ICD loader (libOpenCL.so.1) was found; install ocl-icd-libopencl1, and your GPU vendor's OpenCL driver or "
        "pocl-opencl-icd for the CPU");
  }
  void* const symbol = dlsym(is_in_program ? RTLD_DEFAULT : loader, name);
  if (symbol == nullptr) throw NoDevice(std::string("the ICD loader lacks ") + name + "; update it");
  return symbol;
}
