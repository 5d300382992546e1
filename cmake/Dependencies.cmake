# Finds what Ferry builds on, and sets FERRY_WITH_CUDA, FERRY_WITH_OPENCL and FERRY_WITH_MPI.

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
# Static, so that the programs can be copied to a node that has no Boost.
if(NOT DEFINED Boost_USE_STATIC_LIBS AND NOT TARGET Boost::program_options)
  set(Boost_USE_STATIC_LIBS ON)
endif()
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

# Finds `package` as the option FERRY_<name> asks.
macro(ferry_find_optional name package)
  set(FERRY_WITH_${name} OFF)
  if(FERRY_${name} STREQUAL "AUTO")
    find_package(${package} ${ARGN} QUIET)
  elseif(FERRY_${name})
    find_package(${package} ${ARGN} REQUIRED)
  endif()
  if(FERRY_${name} AND ${package}_FOUND)
    set(FERRY_WITH_${name} ON)
  endif()
  message(STATUS "Ferry with ${name}: ${FERRY_WITH_${name}}")
endmacro()

ferry_find_optional(OPENCL OpenCL 1.2)
ferry_find_optional(CUDA CUDAToolkit 12)
if(FERRY_TOOLS OR FERRY_TESTS)
  set(MPI_CXX_SKIP_MPICXX ON)
  ferry_find_optional(MPI MPI COMPONENTS CXX)

  # GCC brings libbacktrace, with which `ferry trace` reads a program's symbols.
  file(GLOB gcc_folders /usr/lib/gcc*/${CMAKE_SYSTEM_PROCESSOR}-*/*)
  find_library(FERRY_BACKTRACE_LIBRARY backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} ${gcc_folders} REQUIRED)
  cmake_path(GET FERRY_BACKTRACE_LIBRARY PARENT_PATH folder)
  find_file(FERRY_BACKTRACE_HEADER backtrace.h HINTS ${folder}/include REQUIRED)

  if(FERRY_WITH_CUDA)
    find_path(FERRY_CUPTI_HEADERS cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
    message(STATUS "Ferry with CUPTI's headers, to trace CUDA: ${FERRY_CUPTI_HEADERS}")
  endif()
endif()

if(FERRY_WITH_CUDA)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The oldest that the toolkit knows and each later generation. The PTX of the first and last serves the rest.
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    list(SORT known COMPARE NATURAL)
    list(POP_FRONT known oldest)
    list(FILTER known INCLUDE REGEX "0$")
    list(POP_BACK known newest)
    list(TRANSFORM known APPEND -real)
    set(architectures ${oldest} ${known} ${newest})
    if(PROJECT_IS_TOP_LEVEL)
      set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
    else()
      set(FERRY_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures of Ferry's own kernels")
    endif()
  endif()
  enable_language(CUDA)
  # Only now, or CMake would leave a parent project's own CUDA targets without its default.
  if(FERRY_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${FERRY_CUDA_ARCHITECTURES})
  endif()
  # For ferry_kernels, in any folder.
  set_property(GLOBAL PROPERTY FERRY_NVCC ${CUDAToolkit_NVCC_EXECUTABLE})
  set_property(GLOBAL PROPERTY FERRY_CUDA_DIALECT ${Ferry_SOURCE_DIR}/backends/cuda/dialect.cuh)
  set_property(GLOBAL PROPERTY FERRY_CUDA_TARGETS ${CMAKE_CUDA_ARCHITECTURES})
endif()

# For a parent project, as the installed package does.
foreach(name FERRY_WITH_CUDA FERRY_WITH_OPENCL)
  set(${name} ${${name}} CACHE INTERNAL "")
endforeach()
