#include <map>

// Ferry's own kernels have no names outside this file.
#define KERNEL __global__
#include "dialect.cuh"
#include "kernels.hpp"

namespace ferry::cuda {
namespace {

#include "../kernels/marks.cl"
// These build on it.
#include "../kernels/compute.cl"
#include "../kernels/copy.cl"
#include "../kernels/latency.cl"
#include "../kernels/memory.cl"
#include "../kernels/shared.cl"
#include "../kernels/test_memory.cl"
#include "../kernels/test_numbers.cl"
#include "../kernels/texture.cl"

// Holds its stream until the host raises the flag to `ticket`, or `cycles` have passed.
KERNEL void gate(VIEW(flag), u64 ticket, u64 cycles) {
  auto const start = clock64();
  while (*reinterpret_cast<u64 volatile*>(AT(flag)) < ticket && static_cast<u64>(clock64() - start) < cycles) {
  }
}

}  // namespace

void const* find_kernel(std::string_view name) {
#define ENTRY(kernel) {#kernel, reinterpret_cast<void const*>(kernel)}
  std::map<std::string_view, void const*> const kernels{ENTRY(copy_bytes),
                                                        ENTRY(copy_pieces),
                                                        ENTRY(copy_rows),
                                                        ENTRY(copy_views),
                                                        ENTRY(empty),
                                                        ENTRY(link_ring),
                                                        ENTRY(chase),
                                                        ENTRY(shared_plain),
                                                        ENTRY(shared_async),
                                                        ENTRY(floats_global),
                                                        ENTRY(floats_texture),
                                                        ENTRY(floats_texture_wide),
                                                        ENTRY(gate),
                                                        ENTRY(memory_read),
                                                        ENTRY(memory_read_strided),
                                                        ENTRY(memory_write),
                                                        ENTRY(memory_write_strided),
                                                        ENTRY(memory_triad),
                                                        ENTRY(memory_triad_strided),
                                                        ENTRY(memory_fill_differences),
                                                        ENTRY(memory_count_right),
                                                        ENTRY(test_sweep),
                                                        ENTRY(test_shared),
                                                        ENTRY(test_fp16),
                                                        ENTRY(test_fp32),
                                                        ENTRY(test_fp64),
                                                        ENTRY(test_int32),
                                                        ENTRY(compute_fp16),
                                                        ENTRY(compute_fp32),
                                                        ENTRY(compute_fp64),
                                                        ENTRY(compute_int32),
                                                        ENTRY(compute_mixed)};
  auto const found = kernels.find(name);
  return found == kernels.end() ? nullptr : found->second;
}

}  // namespace ferry::cuda
