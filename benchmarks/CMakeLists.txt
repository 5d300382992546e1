ferry_program(ferry-bench main.cpp paired.cpp arena.cpp overhead.cpp transfer.cpp tuning.cpp nvbandwidth.cpp cost.cpp
              burdened.cpp texture.cpp offload.cpp workloads.cpp overlap.cpp comparison.cpp sweeps.cpp)
ferry_kernels(ferry-bench burdened.cl)
if(FERRY_WITH_CUDA)
  target_sources(ferry-bench PRIVATE bare_cuda.cpp)
endif()
if(FERRY_WITH_OPENCL)
  target_sources(ferry-bench PRIVATE bare_opencl.cpp)
endif()
