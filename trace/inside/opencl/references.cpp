#include "inside/opencl/references.hpp"

#include <mutex>
#include <unordered_map>

#include "inside/opencl/regions.hpp"

namespace ferry::trace {
namespace {

/// Those beyond the one that each buffer is made with.
struct ExtraReferences {
  std::mutex mutex;
  std::unordered_map<cl_mem, std::size_t> counts;
};

ExtraReferences& extra_references() {
  static auto* const all = new ExtraReferences;
  return *all;
}

void add_extra_reference(cl_mem buffer) {
  std::scoped_lock const lock(extra_references().mutex);
  ++extra_references().counts[buffer];
}

/// Returns whether there was one.
bool drop_extra_reference(cl_mem buffer) {
  std::scoped_lock const lock(extra_references().mutex);
  auto& counts = extra_references().counts;
  auto const found = counts.find(buffer);
  if (found == counts.end()) return false;
  if (--found->second == 0) counts.erase(found);
  return true;
}

}  // namespace

bool drop_reference(cl_mem buffer) {
  if (drop_extra_reference(buffer)) return false;
  regions().forget(buffer);
  return true;
}

void follow_references(cl_icd_dispatch& calls) {
  calls.clRetainMemObject = [](cl_mem buffer) {
    auto const status = below().clRetainMemObject(buffer);
    if (status == CL_SUCCESS) add_extra_reference(buffer);
    return status;
  };
  calls.clReleaseMemObject = [](cl_mem buffer) {
    drop_reference(buffer);
    return below().clReleaseMemObject(buffer);
  };
}

}  // namespace ferry::trace
