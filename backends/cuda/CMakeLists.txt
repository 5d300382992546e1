ferry_folder_library(ferry_cuda .)
target_sources(ferry_cuda PRIVATE $<TARGET_OBJECTS:ferry_cuda_kernels>)
target_link_libraries(ferry_cuda PUBLIC ferry_device_api CUDA::cudart_static)

# Apart, since CMake 3.25 can't give CUDA the C++20 that the rest asks for.
add_library(ferry_cuda_kernels OBJECT kernels.cu)
set_target_properties(ferry_cuda_kernels PROPERTIES CUDA_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
target_compile_options(ferry_cuda_kernels PRIVATE -Wno-deprecated-gpu-targets
                                                  $<$<BOOL:${FERRY_WERROR}>:--Werror=all-warnings>)
