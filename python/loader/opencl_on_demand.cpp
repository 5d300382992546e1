// OpenCL's calls, each of which finds the system's ICD loader when it is first made. So a wheel starts on a machine
// with no loader, and needn't bring one that would know less of the machine than its own does.

#define CL_TARGET_OPENCL_VERSION 120

#include <dlfcn.h>
#include <string>

// Another library in the process must neither get these calls, nor take the place of them.
#pragma GCC visibility push(hidden)
#include <CL/cl.h>
#pragma GCC visibility pop

#include <ferry/error.hpp>

namespace {

void* find_in_loader(char const* name) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (loader == nullptr) {
    throw ferry::NoDevice(
        "no ICD loader (libOpenCL.so.1) was found; install ocl-icd-libopencl1, and your GPU vendor's OpenCL driver or "
        "pocl-opencl-icd for the CPU");
  }
  void* const symbol = dlsym(loader, name);
  if (symbol == nullptr) throw ferry::NoDevice(std::string("the ICD loader lacks ") + name + "; update it");
  return symbol;
}

template <char const* const* Name, typename Function>
struct Forward;

template <char const* const* Name, typename Result, typename... Arguments>
struct Forward<Name, Result(Arguments...)> {
  static Result call(Arguments... arguments) {
    static auto* const function = reinterpret_cast<Result (*)(Arguments...)>(find_in_loader(*Name));
    return function(arguments...);
  }
};

}  // namespace

// An indirect function is the one way to define a C name without spelling out its parameters.
#define FERRY_ON_DEMAND(name)                                                          \
  static constexpr char const* name##_name = #name;                                    \
  extern "C" __attribute__((visibility("hidden"))) decltype(name)* name##_resolver() { \
    return Forward<&name##_name, decltype(name)>::call;                                \
  }                                                                                    \
  extern "C" decltype(name) name __attribute__((ifunc(#name "_resolver")));

FERRY_ON_DEMAND(clBuildProgram)
FERRY_ON_DEMAND(clCreateBuffer)
FERRY_ON_DEMAND(clCreateCommandQueue)
FERRY_ON_DEMAND(clCreateContext)
FERRY_ON_DEMAND(clCreateImage)
FERRY_ON_DEMAND(clCreateKernel)
FERRY_ON_DEMAND(clCreateProgramWithSource)
FERRY_ON_DEMAND(clCreateSubBuffer)
FERRY_ON_DEMAND(clCreateUserEvent)
FERRY_ON_DEMAND(clEnqueueBarrierWithWaitList)
FERRY_ON_DEMAND(clEnqueueCopyBuffer)
FERRY_ON_DEMAND(clEnqueueCopyBufferRect)
FERRY_ON_DEMAND(clEnqueueFillBuffer)
FERRY_ON_DEMAND(clEnqueueMapBuffer)
FERRY_ON_DEMAND(clEnqueueMarkerWithWaitList)
FERRY_ON_DEMAND(clEnqueueNDRangeKernel)
FERRY_ON_DEMAND(clEnqueueReadBuffer)
FERRY_ON_DEMAND(clEnqueueReadBufferRect)
FERRY_ON_DEMAND(clEnqueueUnmapMemObject)
FERRY_ON_DEMAND(clEnqueueWriteBuffer)
FERRY_ON_DEMAND(clEnqueueWriteBufferRect)
FERRY_ON_DEMAND(clFinish)
FERRY_ON_DEMAND(clFlush)
FERRY_ON_DEMAND(clGetCommandQueueInfo)
FERRY_ON_DEMAND(clGetDeviceIDs)
FERRY_ON_DEMAND(clGetDeviceInfo)
FERRY_ON_DEMAND(clGetEventInfo)
FERRY_ON_DEMAND(clGetEventProfilingInfo)
FERRY_ON_DEMAND(clGetKernelInfo)
FERRY_ON_DEMAND(clGetKernelWorkGroupInfo)
FERRY_ON_DEMAND(clGetMemObjectInfo)
FERRY_ON_DEMAND(clGetPlatformIDs)
FERRY_ON_DEMAND(clGetPlatformInfo)
FERRY_ON_DEMAND(clGetProgramBuildInfo)
FERRY_ON_DEMAND(clGetSupportedImageFormats)
FERRY_ON_DEMAND(clReleaseCommandQueue)
FERRY_ON_DEMAND(clReleaseContext)
FERRY_ON_DEMAND(clReleaseDevice)
FERRY_ON_DEMAND(clReleaseEvent)
FERRY_ON_DEMAND(clReleaseKernel)
FERRY_ON_DEMAND(clReleaseMemObject)
FERRY_ON_DEMAND(clReleaseProgram)
FERRY_ON_DEMAND(clRetainCommandQueue)
FERRY_ON_DEMAND(clRetainContext)
FERRY_ON_DEMAND(clRetainDevice)
FERRY_ON_DEMAND(clRetainEvent)
FERRY_ON_DEMAND(clRetainKernel)
FERRY_ON_DEMAND(clRetainMemObject)
FERRY_ON_DEMAND(clRetainProgram)
FERRY_ON_DEMAND(clSetKernelArg)
FERRY_ON_DEMAND(clSetUserEventStatus)
FERRY_ON_DEMAND(clWaitForEvents)
