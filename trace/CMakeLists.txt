# The libraries that `ferry trace` and `ferry boost` put into another program.

# Where they are, from the folder of the programs.
file(RELATIVE_PATH folder /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/ferry)
set(FERRY_LIBRARY_FOLDER ${folder})
set(FERRY_LIBRARY_FOLDER ${folder} PARENT_SCOPE)

# What they share with the `ferry` program.
file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(ferry_trace_common STATIC ${sources})
ferry_settings(ferry_trace_common)
ferry_sees(ferry_trace_common base)
target_include_directories(ferry_trace_common PUBLIC . ${Ferry_SOURCE_DIR}/core/base/include)

function(ferry_place_loadable target folder)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ferry_program>/${FERRY_LIBRARY_FOLDER})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--as-needed,-z,nodelete)
  set(FERRY_LOADABLES ${FERRY_LOADABLES} ${target} CACHE INTERNAL "")
endfunction()
set(FERRY_LOADABLES "" CACHE INTERNAL "")

# A library of the sources in `folder`, with those of the backends that follow.
function(ferry_loadable target folder)
  set(patterns ${folder}/*.cpp inside/*.cpp)
  foreach(backend ${ARGN})
    list(APPEND patterns ${folder}/${backend}/*.cpp inside/${backend}/*.cpp)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} MODULE ${sources})
  ferry_settings(${target})
  target_link_libraries(${target} PRIVATE ferry_trace_common Threads::Threads ${CMAKE_DL_LIBS})
  if(FERRY_WITH_OPENCL)
    target_compile_definitions(${target} PRIVATE FERRY_WITH_OPENCL)
    target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  endif()

  ferry_place_loadable(${target} ${folder})
  ferry_keep_own_runtime(${target})
  if(NOT FERRY_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

set(opencl "")
set(cuda "")
if(FERRY_WITH_OPENCL)
  set(opencl opencl)
endif()
if(FERRY_WITH_CUDA)
  set(cuda cuda)
endif()

ferry_loadable(ferry_boost reroute ${cuda} ${opencl})
ferry_sees(ferry_boost base device transfer ${cuda} ${opencl})
target_link_libraries(ferry_boost PRIVATE ferry_transfer $<TARGET_NAME_IF_EXISTS:ferry_opencl_calls>)

if(FERRY_WITH_CUDA)
  # It is loaded apart from the program, with a C library of its own, where no sanitizer's library can start.
  add_library(ferry_audit MODULE audit/auditor.cpp audit/stand_ins.cpp)
  block()
    set(FERRY_SANITIZE "")
    ferry_settings(ferry_audit)
    ferry_keep_own_runtime(ferry_audit)
  endblock()
  ferry_place_loadable(ferry_audit audit)
  target_include_directories(ferry_audit PRIVATE .)
  target_include_directories(ferry_audit SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(ferry_audit PRIVATE LINKER:-z,now)
endif()

if(FERRY_WITH_CUDA AND FERRY_CUPTI_HEADERS)
  ferry_loadable(ferry_trace record cuda ${opencl})
  target_include_directories(ferry_trace SYSTEM PRIVATE ${FERRY_CUPTI_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
else()
  ferry_loadable(ferry_trace record ${opencl})
endif()
ferry_sees(ferry_trace base cuda opencl)
