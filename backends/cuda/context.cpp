#include "context.hpp"

#include <dlfcn.h>

#include <ferry/cuda.hpp>

namespace ferry::cuda {
namespace {

template <typename Function>
Function* load(char const* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw NoDevice(std::string("the NVIDIA driver lacks ") + name + "; install it again");
  return reinterpret_cast<Function*>(symbol);
}

/// Loaded at run time, so that a program starts where there is no driver.
struct Driver {
  decltype(cuDeviceGet)* get_device = load<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(cuDevicePrimaryCtxRetain)* retain = load<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(cuCtxGetCurrent)* get_current = load<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxSetCurrent)* set_current = load<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
};

Driver const& driver() {
  static Driver const loaded;
  return loaded;
}

}  // namespace

ProcessMark const& started_in() {
  static ProcessMark const mark;
  return mark;
}

CUcontext primary_context(int ordinal) {
  refuse_if_forked();
  CUdevice device = 0;
  CUcontext context = nullptr;
  // The two APIs number their errors alike.
  check(static_cast<cudaError_t>(driver().get_device(&device, ordinal)), "cuDeviceGet");
  check(static_cast<cudaError_t>(driver().retain(&context, device)), "opening the device");
  return context;
}

Current::Current(CUcontext context) {
  refuse_if_forked();
  // These fail only while the driver shuts down, and then the calls in the scope say so.
  driver().get_current(&previous_);
  changed_ = previous_ != context && driver().set_current(context) == CUDA_SUCCESS;
}

Current::~Current() {
  if (changed_) driver().set_current(previous_);
}

}  // namespace ferry::cuda
