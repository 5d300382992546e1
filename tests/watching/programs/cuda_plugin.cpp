// A library that is linked to the driver itself, with its symbols bound as it loads.

#include <cuda.h>

extern "C" bool there_and_back(void const* source, void* remote, void* target, size_t size) {
  auto const address = reinterpret_cast<CUdeviceptr>(remote);
  return cuMemcpyHtoD(address, source, size) == CUDA_SUCCESS &&
         cuMemcpyDtoHAsync(target, address, size, nullptr) == CUDA_SUCCESS;
}

/// Maps memory of device 0 into the first `parts` parts of a range that has room for one more.
extern "C" void* map_in_parts(size_t part_size, size_t parts) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemAccessDesc const access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr start = 0;
  bool works = cuMemAddressReserve(&start, (parts + 1) * part_size, 0, 0, 0) == CUDA_SUCCESS;
  for (size_t i = 0; works && i < parts; ++i) {
    CUmemGenericAllocationHandle memory = 0;
    works = cuMemCreate(&memory, part_size, &properties, 0) == CUDA_SUCCESS &&
            cuMemMap(start + i * part_size, part_size, 0, memory, 0) == CUDA_SUCCESS;
  }
  works = works && cuMemSetAccess(start, parts * part_size, &access, 1) == CUDA_SUCCESS;
  return works ? reinterpret_cast<void*>(start) : nullptr;  // NOLINT(performance-no-int-to-ptr)
}
