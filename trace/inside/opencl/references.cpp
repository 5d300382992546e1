#include "inside/opencl/references.hpp"

#include <mutex>
#include <unordered_map>

#include "inside/opencl/regions.hpp"

namespace ferry::trace {
namespace {

struct References {
  std::mutex mutex;
  std::unordered_map<cl_mem, std::size_t> extra;  ///< beyond the one that each buffer is made with
  std::unordered_map<cl_mem, cl_mem> wholes;      ///< of the parts
};

References& references() {
  static auto* const all = new References;
  return *all;
}

void add_reference(cl_mem buffer) {
  std::scoped_lock const lock(references().mutex);
  ++references().extra[buffer];
}

/// Returns whether there was one.
bool drop_extra_reference(cl_mem buffer) {
  std::scoped_lock const lock(references().mutex);
  auto const found = references().extra.find(buffer);
  if (found == references().extra.end()) return false;
  if (--found->second == 0) references().extra.erase(found);
  return true;
}

/// Returns what it was a part of, or null.
cl_mem remove_part(cl_mem part) {
  std::scoped_lock const lock(references().mutex);
  auto const entry = references().wholes.extract(part);
  return entry ? entry.mapped() : nullptr;
}

}  // namespace

void add_part(cl_mem whole, cl_mem part) {
  add_reference(whole);
  std::scoped_lock const lock(references().mutex);
  references().wholes[part] = whole;
}

cl_mem drop_reference(cl_mem buffer) {
  while (!drop_extra_reference(buffer)) {
    regions().forget(buffer);
    auto* const whole = remove_part(buffer);
    if (whole == nullptr) return buffer;
    buffer = whole;
  }
  return nullptr;
}

void follow_references(cl_icd_dispatch& calls) {
  calls.clCreateSubBuffer = [](cl_mem whole, auto... rest) {
    auto* const part = below().clCreateSubBuffer(whole, rest...);
    if (part != nullptr) add_part(whole, part);
    return part;
  };
  calls.clRetainMemObject = [](cl_mem buffer) {
    auto const status = below().clRetainMemObject(buffer);
    if (status == CL_SUCCESS) add_reference(buffer);
    return status;
  };
  calls.clReleaseMemObject = [](cl_mem buffer) {
    drop_reference(buffer);
    return below().clReleaseMemObject(buffer);
  };
}

}  // namespace ferry::trace
