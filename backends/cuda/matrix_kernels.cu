#include <map>

#define KERNEL __global__
#include "dialect.cuh"
#include "kernels.hpp"

namespace ferry::cuda {
namespace {

#include "../kernels/marks.cl"

namespace fp16 {
#define TYPE FP16
#include "matrix_layers.cuh"
}  // namespace fp16

namespace bf16 {
#define TYPE BF16
#include "matrix_layers.cuh"
}  // namespace bf16

namespace tf32 {
#define TYPE TF32
#include "matrix_layers.cuh"
}  // namespace tf32

namespace fp8 {
#define TYPE FP8
#include "matrix_layers.cuh"
}  // namespace fp8

namespace int8 {
#define TYPE INT8
#include "matrix_layers.cuh"
}  // namespace int8

namespace fp64 {
#define TYPE FP64
#include "matrix_layers.cuh"
}  // namespace fp64

}  // namespace

void const* find_matrix_kernel(std::string_view name) {
#define ENTRY(kernel, type) {#kernel ":" #type, reinterpret_cast<void const*>(type::kernel)}
#define ENTRIES(type) ENTRY(matrix_shape, type), ENTRY(matrix_products, type)
  std::map<std::string_view, void const*> const kernels{ENTRIES(fp16), ENTRIES(bf16), ENTRIES(tf32),
                                                        ENTRIES(fp8),  ENTRIES(int8), ENTRIES(fp64)};
  auto const found = kernels.find(name);
  return found == kernels.end() ? nullptr : found->second;
}

}  // namespace ferry::cuda
