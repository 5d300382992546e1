#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "inside/opencl/layer.hpp"

namespace ferry::trace {

/// Host addresses that OpenCL gave the program: a mapped buffer, or shared virtual memory.
struct Region {
  std::uintptr_t start = 0;
  std::uint64_t size = 0;
  cl_mem buffer = nullptr;  ///< null for shared virtual memory
  std::uint64_t gaps = 0;   ///< of its size, between an image's rows
  bool pinned = false;      ///< the buffer is in host memory
  bool written = false;     ///< it is mapped for writing
};

/// OpenCL has no call that tells what is at an address. Any thread may use this.
class Regions {
 public:
  void add(Region const& region);
  /// Of several maps at one address, the oldest.
  std::optional<Region> remove(void const* start, cl_mem buffer);
  /// One that has any of these bytes.
  [[nodiscard]] std::optional<Region> find(void const* start, std::uint64_t size) const;
  /// A program may release a buffer that is still mapped.
  void forget(cl_mem buffer);

 private:
  mutable std::mutex mutex_;
  std::multimap<std::uintptr_t, Region> by_start_;
  std::set<cl_mem> ever_mapped_;
  std::uint64_t largest_ = 0;
};

/// The process's. It is never destroyed, as the program may call at any point of its exit.
Regions& regions();

/// Sets the calls that allocate and free shared virtual memory, so that `regions` has it.
void follow_shared_memory(cl_icd_dispatch& calls);

inline std::uintptr_t address_of(void const* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace ferry::trace
