# Programs for `ferry trace` and `ferry boost` to run. They link nothing of Ferry's.

function(ferry_watched_program target source library)
  add_executable(${target} ${source})
  ferry_settings(${target})
  target_link_libraries(${target} PRIVATE ${library} Threads::Threads ${CMAKE_DL_LIBS})
  # The tests look for lines and functions.
  target_compile_options(${target} PRIVATE -O1 -g)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ferry_tests>)
  add_dependencies(ferry_tests ${target})
endfunction()

function(ferry_watched_plugin target)
  add_library(${target} MODULE ${target}.cpp)
  ferry_settings(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ferry_tests>)
  add_dependencies(ferry_tests ${target})
endfunction()

if(FERRY_WITH_OPENCL)
  ferry_watched_program(opencl_copies opencl_copies.cpp OpenCL::OpenCL)
  ferry_watched_program(opencl_contract opencl_contract.cpp OpenCL::OpenCL)
  ferry_watched_program(opencl_lifetimes opencl_lifetimes.cpp OpenCL::OpenCL)
  ferry_watched_program(opencl_plugin_host opencl_plugin_host.cpp "")

  ferry_watched_plugin(opencl_plugin)
  target_link_libraries(opencl_plugin PRIVATE OpenCL::OpenCL)
  # A library that exports one of GCC's unique symbols is never unloaded.
  set_target_properties(opencl_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
endif()

if(FERRY_WITH_CUDA)
  ferry_watched_program(cuda_copies cuda_copies.cpp CUDA::cudart)
  ferry_watched_program(cuda_copies_static cuda_copies.cpp CUDA::cudart_static)
  ferry_watched_program(cuda_contract cuda_contract.cpp CUDA::cudart)
  ferry_watched_program(cuda_contract_per_thread cuda_contract.cpp CUDA::cudart_static)
  target_compile_definitions(cuda_contract_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
  set_target_properties(cuda_copies_static cuda_contract_per_thread PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  ferry_watched_plugin(cuda_plugin)
  target_link_libraries(cuda_plugin PRIVATE CUDA::cuda_driver)
  target_link_options(cuda_plugin PRIVATE LINKER:-z,now)
  # The folder that it was linked from may be that of the toolkit's stub.
  set_target_properties(cuda_plugin PROPERTIES SKIP_BUILD_RPATH ON)
endif()
