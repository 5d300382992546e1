// Finds the system's ICD loader when a call is first made. So a wheel starts on a machine with no loader, and needn't
// bring one that would know less of the machine than its own does.

#include <dlfcn.h>
#include <string>

#include <ferry/error.hpp>

#include "opencl_calls/indirect.hpp"

void* ferry::find_opencl_call(char const* name, std::size_t /*place_in_dispatch*/) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (loader == nullptr) {
    throw NoDevice(
        "no ICD loader (libOpenCL.so.1) was found; install ocl-icd-libopencl1, and your GPU vendor's OpenCL driver or "
        "pocl-opencl-icd for the CPU");
  }
  void* const symbol = dlsym(loader, name);
  if (symbol == nullptr) throw NoDevice(std::string("the ICD loader lacks ") + name + "; update it");
  return symbol;
}
