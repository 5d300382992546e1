ferry_library(ferry_opencl device.cpp discovery.cpp host_buffers.cpp native.cpp queue.cpp)
target_link_libraries(ferry_opencl PUBLIC ferry_core OpenCL::OpenCL Boost::headers)
target_compile_definitions(ferry_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)

file(GLOB kernels CONFIGURE_DEPENDS ../kernels/*.cl)
ferry_embed(${CMAKE_CURRENT_BINARY_DIR}/kernel_source.inc dialect.cl fill.cl ${kernels})
target_include_directories(ferry_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
