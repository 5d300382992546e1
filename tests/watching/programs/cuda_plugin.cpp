// A library that is linked without a CUDA runtime, and counts on its program's.

#include <cuda_runtime_api.h>

extern "C" int copy_a_byte() {
  char const source = 1;
  char target = 0;
  return cudaMemcpy(&target, &source, 1, cudaMemcpyHostToHost);
}
