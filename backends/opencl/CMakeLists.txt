ferry_folder_library(ferry_opencl .)
# Only <ferry/opencl.hpp> needs Boost, so an installed Ferry does without where it finds none.
target_link_libraries(ferry_opencl PUBLIC ferry_device_api OpenCL::OpenCL $<TARGET_NAME_IF_EXISTS:Boost::headers>
                      PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(ferry_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)

ferry_embed(${CMAKE_CURRENT_BINARY_DIR}/dialect.inc dialect.cl)
ferry_embed(${CMAKE_CURRENT_BINARY_DIR}/copying.inc own.cl ../kernels/copy.cl ../kernels/latency.cl ../kernels/shared.cl
            ../kernels/texture.cl)
ferry_embed(${CMAKE_CURRENT_BINARY_DIR}/computing.inc ../kernels/marks.cl ../kernels/memory.cl ../kernels/compute.cl)
ferry_embed(${CMAKE_CURRENT_BINARY_DIR}/testing.inc ../kernels/marks.cl ../kernels/test_memory.cl
            ../kernels/test_numbers.cl)
set(matrix choice plain nvidia mma wgmma amd intel products)
list(TRANSFORM matrix REPLACE ".+" "../kernels/matrix/\\0.cl")
ferry_embed(${CMAKE_CURRENT_BINARY_DIR}/matrix.inc ../kernels/marks.cl ${matrix})
target_include_directories(ferry_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
