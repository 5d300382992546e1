// The calls that need to know which backends were built.

#include <ferry/backends.hpp>

#include "device/choice.hpp"
#include "discover.hpp"

namespace ferry {

#ifndef FERRY_WITH_CUDA
Discovery cuda::discover() {
  return {.problems = {"this backend was not built; install the CUDA Toolkit, 12 or later, and configure with "
                       "-DFERRY_CUDA=ON"}};
}
#endif

#ifndef FERRY_WITH_OPENCL
Discovery opencl::discover() {
  return {.problems = {"this backend was not built; install ocl-icd-opencl-dev and configure with -DFERRY_OPENCL=ON"}};
}
#endif

std::vector<Backend> backends() { return {{"cuda", cuda::discover}, {"opencl", opencl::discover}}; }

std::shared_ptr<Device> open_device(std::string const& which) {
  DeviceRequest request;
  if (!which.empty()) request.devices = {which};
  return best_of(choose_devices(backends(), request).measured);
}

}  // namespace ferry
