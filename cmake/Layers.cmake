# Who may include what. core/README.md draws the layers.
#
# Leaving a folder off the include path would not do: all of core shares one, and a distribution puts its libraries on
# every path. So each layer gets a folder that comes first, with an #error in place of each header that it may not see.

# Names the headers below `folder` as the group `name`, spelled as an #include has them.
function(ferry_header_group name folder)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${Ferry_SOURCE_DIR} ${Ferry_SOURCE_DIR}/${folder}/*.hpp)
  list(TRANSFORM headers REPLACE "^.*/include/|^core/|^backends/" "")
  set(ferry_headers_${name} ${headers} PARENT_SCOPE)
endfunction()

set(ferry_header_groups base device transfer results measure analysis report cli)
foreach(layer ${ferry_header_groups})
  ferry_header_group(${layer} core/${layer})
endforeach()
ferry_header_group(suites suites)
ferry_header_group(cuda backends/cuda)
ferry_header_group(opencl backends/opencl)

list(APPEND ferry_headers_cuda cuda.h cuda_runtime_api.h)
list(APPEND ferry_headers_opencl CL/cl.h)
set(ferry_headers_flag_parser boost/program_options.hpp boost/program_options/config.hpp)
set(ferry_headers_json nlohmann/json.hpp nlohmann/json_fwd.hpp)
list(APPEND ferry_header_groups suites cuda opencl flag_parser json)

# Parts of a layer, for those that describe its things and don't use them.
set(ferry_headers_device_facts ferry/buffer.hpp ferry/device.hpp ferry/hardware.hpp ferry/kernel_file.hpp ferry/queue.hpp
                               device/identity.hpp device/matrix_type.hpp device/names.hpp device/selectors.hpp)
set(ferry_headers_analysis_types ferry/capability.hpp ferry/comparison.hpp ferry/diagnosis.hpp ferry/figure_unit.hpp analysis/names.hpp)
list(APPEND ferry_headers_analysis_types ferry/scorecard.hpp ferry/timeline.hpp analysis/trace/growth.hpp)

# Lets `target` include the headers of the groups that follow, and no others.
function(ferry_sees target)
  set(hidden "")
  foreach(group ${ferry_header_groups})
    list(APPEND hidden ${ferry_headers_${group}})
  endforeach()
  foreach(group ${ARGN})
    list(REMOVE_ITEM hidden ${ferry_headers_${group}})
  endforeach()

  set(fence ${Ferry_BINARY_DIR}/fences/${target})
  list(JOIN ARGN ", " seen)
  file(REMOVE_RECURSE ${fence})
  foreach(header ${hidden})
    file(WRITE ${fence}/${header} "#error ${target} may not include ${header}. It sees only: ${seen}\n")
  endforeach()
  target_include_directories(${target} BEFORE PRIVATE ${fence})
endfunction()
