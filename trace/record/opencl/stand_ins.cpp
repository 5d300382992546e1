#include "record/opencl/stand_ins.hpp"

#include "record/process.hpp"

namespace ferry::trace {
namespace {

/// A program calls an extension's functions straight in the driver.
void note_extension(char const* name, void const* function) {
  if (function == nullptr) return;
  std::string_view const text = name;
  if (text.starts_with("clEnqueueMemcpy") || text.starts_with("clCommandCopy"))
    ledger()->report(Sighting::opencl_extension);
}

}  // namespace

void stand_in(cl_icd_dispatch& calls) {
  if (ledger() == nullptr) return;
  stand_in_for_queues(calls);
  stand_in_for_waits(calls);
  stand_in_for_copies(calls);
  stand_in_for_memory(calls);
  calls.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, char const* name) {
    void* const function = below().clGetExtensionFunctionAddressForPlatform(platform, name);
    note_extension(name, function);
    return function;
  };
}

}  // namespace ferry::trace
