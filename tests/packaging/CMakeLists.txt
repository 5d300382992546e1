set(here ${CMAKE_CURRENT_SOURCE_DIR})

# The layer may include the header `right`, and none of those that follow.
function(test_fence layer right)
  add_test(NAME Fence.${layer} COMMAND ${here}/fence ${CMAKE_CXX_COMPILER} ferry_${layer}
                                       "$<TARGET_PROPERTY:ferry_${layer},INCLUDE_DIRECTORIES>" ${right} ${ARGN})
endfunction()
test_fence(transfer ferry/buffer.hpp ferry/results.hpp nlohmann/json.hpp CL/cl.h cuda_runtime_api.h)
test_fence(analysis ferry/verdict.hpp ferry/run.hpp ferry/backends.hpp ferry/report.hpp)
test_fence(report ferry/diagnosis.hpp ferry/doctor.hpp ferry/compare.hpp)
test_fence(suites ferry/error.hpp ferry/main.hpp boost/program_options.hpp)
add_test(NAME Fence.detours COMMAND ${here}/detours)
add_test(NAME Fence.namesakes COMMAND ${here}/namesakes)

if(NOT FERRY_INSTALL OR NOT FERRY_WITH_OPENCL)
  return()
endif()

add_test(NAME Example.copy_cost COMMAND copy_cost)
add_test(NAME Example.transfer COMMAND transfer_opencl)
add_test(NAME Example.loader COMMAND transfer_loader)

# Each name that follows is SUITE.CHECK, where CHECK is the script's first argument.
function(test_with script)
  foreach(name ${ARGN})
    string(REGEX REPLACE ".*\\." "" check ${name})
    add_test(NAME ${name} COMMAND ${here}/${script} ${check} ${PROJECT_BINARY_DIR})
    # They are long, so they start first.
    set_tests_properties(${name} PROPERTIES COST 100)
  endforeach()
endfunction()
test_with(check Packaging.install SlowPackaging.examples SlowPackaging.tarball SlowPackaging.deb SlowPackaging.parent)
test_with(interface Packaging.released Packaging.transfer SlowPackaging.headers SlowPackaging.components
          SlowPackaging.nightly)

# The commands of each page of the manual. Those that measure for long are left to the slow tests.
file(GLOB pages CONFIGURE_DEPENDS ${Ferry_SOURCE_DIR}/*.md ${Ferry_SOURCE_DIR}/docs/*.md)
set(slow_pages cases ci doctor kernels scorecard)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  set(test Manual.${name})
  if(name IN_LIST slow_pages)
    set(test Slow${test})
  endif()
  file(STRINGS ${page} blocks REGEX "^ *```sh$")
  file(STRINGS ${page} excuses REGEX "<!-- not run: ")
  # A semicolon in one would count as a second.
  list(FILTER excuses INCLUDE REGEX "<!--")
  list(LENGTH blocks block_count)
  list(LENGTH excuses excuse_count)
  if(block_count GREATER excuse_count)
    add_test(NAME ${test} COMMAND ${Ferry_SOURCE_DIR}/tests/docs/run-page ${page} ${PROJECT_BINARY_DIR})
  endif()
endforeach()
