add_custom_target(ferry_programs)

# A program of the sources in `folder`.
function(ferry_tool name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/ferry/doctor_[a-z]*\\.cpp$")
  ferry_program(${name}_program ${sources})
  target_link_libraries(${name}_program PRIVATE nlohmann_json::nlohmann_json ${ARGN}
                        $<TARGET_NAME_IF_EXISTS:ferry_opencl_for_program>)
  ferry_keep_own_runtime(${name}_program)
  set_target_properties(${name}_program PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(ferry_programs ${name}_program)
endfunction()

# The fleet runs `ferry doctor` on each node.
add_library(ferry_doctor_command STATIC ferry/doctor_command.cpp ferry/doctor_options.cpp)
ferry_settings(ferry_doctor_command)
target_include_directories(ferry_doctor_command PRIVATE ${Ferry_SOURCE_DIR})
target_link_libraries(ferry_doctor_command PRIVATE Ferry::ferry nlohmann_json::nlohmann_json)

# What `ferry trace` and `ferry boost` are made of.
file(GLOB sources CONFIGURE_DEPENDS ferry/watching/*.cpp)
add_library(ferry_watching STATIC ${sources})
ferry_settings(ferry_watching)
target_include_directories(ferry_watching PRIVATE ${Ferry_SOURCE_DIR})
target_compile_definitions(ferry_watching PRIVATE FERRY_LIBRARY_FOLDER="${FERRY_LIBRARY_FOLDER}")
target_link_libraries(ferry_watching PUBLIC ferry_trace_common PRIVATE Ferry::ferry Boost::headers ${FERRY_BACKTRACE_LIBRARY})
# The header gets a folder of its own, since those beside it are for GCC alone.
configure_file(${FERRY_BACKTRACE_HEADER} libbacktrace/backtrace.h COPYONLY)
target_include_directories(ferry_watching SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libbacktrace)

ferry_tool(bm_copy_buffer bm_copy_buffer)
ferry_tool(ferry ferry ferry_doctor_command ferry_watching)
add_dependencies(ferry_program ${FERRY_LOADABLES})
if(TARGET ferry_audit)
  target_compile_definitions(ferry_program PRIVATE FERRY_WITH_AUDITOR)
endif()
ferry_tool(bandwidthTest bandwidthtest)
if(FERRY_WITH_MPI)
  ferry_tool(ferry-fleet fleet ferry_doctor_command MPI::MPI_CXX)
endif()
