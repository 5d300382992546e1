#include "inside/opencl/regions.hpp"

#include <algorithm>

namespace ferry::trace {

void Regions::add(Region const& region) {
  std::scoped_lock const lock(mutex_);
  by_start_.emplace(region.start, region);
  largest_ = std::max(largest_, region.size);
  if (region.buffer != nullptr) ever_mapped_.insert(region.buffer);
}

std::optional<Region> Regions::remove(void const* start, cl_mem buffer) {
  std::scoped_lock const lock(mutex_);
  auto const [first, last] = by_start_.equal_range(address_of(start));
  auto const found = std::find_if(first, last, [&](auto const& entry) { return entry.second.buffer == buffer; });
  if (found == last) return std::nullopt;
  return by_start_.extract(found).mapped();
}

std::optional<Region> Regions::find(void const* start, std::uint64_t size) const {
  std::scoped_lock const lock(mutex_);
  auto const first_byte = address_of(start);
  for (auto entry = by_start_.lower_bound(first_byte + size); entry != by_start_.begin();) {
    auto const& region = (--entry)->second;
    if (region.start + region.size > first_byte) return region;
    if (region.start + largest_ <= first_byte) break;
  }
  return std::nullopt;
}

void Regions::forget(cl_mem buffer) {
  std::scoped_lock const lock(mutex_);
  if (ever_mapped_.erase(buffer) == 0) return;
  std::erase_if(by_start_, [&](auto const& entry) { return entry.second.buffer == buffer; });
}

Regions& regions() {
  static auto* const all = new Regions;
  return *all;
}

void follow_shared_memory(cl_icd_dispatch& calls) {
  calls.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    void* const memory = below().clSVMAlloc(context, flags, size, alignment);
    if (memory != nullptr) regions().add({address_of(memory), size});
    return memory;
  };
  calls.clSVMFree = [](cl_context context, void* memory) {
    regions().remove(memory, nullptr);
    below().clSVMFree(context, memory);
  };
  calls.clEnqueueSVMFree = [](cl_command_queue queue, cl_uint count, void** list, auto callback, auto... rest) {
    auto const status = below().clEnqueueSVMFree(queue, count, list, callback, rest...);
    // A callback takes the driver's place. It calls clSVMFree, or keeps the memory.
    bool const frees = status == CL_SUCCESS && callback == nullptr;
    for (cl_uint i = 0; frees && i < count; ++i) regions().remove(list[i], nullptr);
    return status;
  };
}

}  // namespace ferry::trace
