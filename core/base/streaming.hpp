#pragma once

#include <cstddef>

namespace ferry {

/// memcpy with stores that bypass the cache, in the widest vectors that the CPU has. They are fenced on return.
void streaming_copy(std::byte* target, std::byte const* source, std::size_t size);

/// Makes a device see this thread's accesses to memory on each side of this call in their order. Arm's atomics promise
/// that only among CPUs.
inline void fence_for_devices() {
#ifdef __aarch64__
  asm volatile("dmb osh" ::: "memory");
#endif
}

}  // namespace ferry
