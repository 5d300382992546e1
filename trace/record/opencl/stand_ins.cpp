#include "record/opencl/stand_ins.hpp"

#include "record/opencl/extensions.hpp"
#include "record/process.hpp"

namespace ferry::trace {
namespace {

/// A program calls an extension's functions straight in the driver.
void* noted_extension(char const* name, void* function) {
  if (function != nullptr && names_a_copy(name)) ledger()->report(Sighting::opencl_extension);
  return function;
}

}  // namespace

void stand_in(cl_icd_dispatch& calls) {
  if (ledger() == nullptr) return;
  stand_in_for_queues(calls);
  stand_in_for_waits(calls);
  stand_in_for_copies(calls);
  stand_in_for_memory(calls);
  calls.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, char const* name) {
    return noted_extension(name, below().clGetExtensionFunctionAddressForPlatform(platform, name));
  };
  calls.clGetExtensionFunctionAddress = [](char const* name) {
    return noted_extension(name, below().clGetExtensionFunctionAddress(name));
  };
}

}  // namespace ferry::trace
