add_custom_target(ferry_programs)

# A program of the sources in `folder`.
function(ferry_tool name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/ferry/doctor_[a-z]*\\.cpp$")
  ferry_program(${name}_program ${sources})
  target_link_libraries(${name}_program PRIVATE nlohmann_json::nlohmann_json ${ARGN})
  set_target_properties(${name}_program PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(ferry_programs ${name}_program)
endfunction()

# The fleet runs `ferry doctor` on each node.
add_library(ferry_doctor_command STATIC ferry/doctor_command.cpp ferry/doctor_options.cpp)
ferry_settings(ferry_doctor_command)
target_include_directories(ferry_doctor_command PRIVATE ${Ferry_SOURCE_DIR})
target_link_libraries(ferry_doctor_command PRIVATE Ferry::ferry nlohmann_json::nlohmann_json)

ferry_tool(bm_copy_buffer bm_copy_buffer)
ferry_tool(ferry ferry ferry_doctor_command)
ferry_tool(bandwidthTest bandwidthtest)
if(FERRY_WITH_MPI)
  ferry_tool(ferry-fleet fleet ferry_doctor_command MPI::MPI_CXX)
endif()
