#include "context.hpp"

#include <dlfcn.h>

#include "driver.hpp"

namespace ferry::cuda {
namespace {

/// Loaded at run time, so that a program starts where there is no driver.
struct Driver {
  decltype(cuDeviceGet)* get_device = from_driver<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(cuDevicePrimaryCtxRetain)* retain =
      from_driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(cuCtxGetCurrent)* get_current = from_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxSetCurrent)* set_current = from_driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  decltype(cuThreadExchangeStreamCaptureMode)* exchange_capture_mode =
      from_driver<decltype(cuThreadExchangeStreamCaptureMode)>("cuThreadExchangeStreamCaptureMode");
};

Driver const& driver() {
  static Driver const loaded;
  return loaded;
}

}  // namespace

void* find_in_driver(char const* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

ProcessMark const& started_in() {
  static ProcessMark const mark;
  return mark;
}

CUcontext primary_context(int ordinal) {
  refuse_if_forked();
  CUdevice device = 0;
  CUcontext context = nullptr;
  check_driver(driver().get_device(&device, ordinal), "cuDeviceGet");
  check_driver(driver().retain(&context, device), "opening the device");
  return context;
}

BesideCaptures::BesideCaptures() {
  refuse_if_forked();
  driver().exchange_capture_mode(&mode_);
}

BesideCaptures::~BesideCaptures() { driver().exchange_capture_mode(&mode_); }

Current::Current(CUcontext context) {
  // These fail only while the driver shuts down, and then the calls in the scope say so.
  driver().get_current(&previous_);
  changed_ = previous_ != context && driver().set_current(context) == CUDA_SUCCESS;
}

Current::~Current() {
  if (changed_) driver().set_current(previous_);
}

}  // namespace ferry::cuda
