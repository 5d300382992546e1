find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp base/*.cpp transfer/*.cpp results/*.cpp measure/*.cpp analysis/*.cpp
     report/*.cpp docs/*.cpp backends/*.cpp suites/*.cpp tools/*.cpp watching/*.cpp)
foreach(backend cuda opencl)
  string(TOUPPER ${backend} name)
  if(NOT FERRY_WITH_${name})
    list(FILTER sources EXCLUDE REGEX "/${backend}_test.cpp")
  endif()
endforeach()

function(ferry_test_program target)
  add_executable(${target} ${ARGN})
  ferry_settings(${target})
  target_compile_definitions(${target} PRIVATE FERRY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_include_directories(${target} PRIVATE . ${Ferry_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE GTest::gmock_main)
  # Optimising the tests would take longer than running them, and most of the rest goes into their common templates.
  # So would UBSan's checks on GoogleTest's own code.
  target_compile_options(${target} PRIVATE -O0 -g0 -fno-sanitize=undefined)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
endfunction()

# As NAME.0 to NAME.7, each of which runs a share of the tests. Under a sanitizer, starting a process takes longer than
# most tests do.
function(test_in_shares name)
  foreach(share RANGE 7)
    add_test(NAME ${name}.${share} COMMAND ${ARGN} --gtest_brief=1)
    set_tests_properties(${name}.${share} PROPERTIES TIMEOUT 1800
                                                     ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${share}")
  endforeach()
endfunction()

ferry_test_program(ferry_tests ${sources} fuzz/targets.cpp ../tools/bandwidthtest/numbering.cpp ../trace/record/cuda/open_calls.cpp
                   ../trace/record/native_stack.cpp ../trace/record/python_site.cpp)
target_link_libraries(ferry_tests PRIVATE Ferry::ferry ferry_watching nlohmann_json::nlohmann_json)
ferry_kernels(ferry_tests backends/own_kernels.cl)
target_precompile_headers(ferry_tests PRIVATE <gmock/gmock.h> <fmt/format.h> <filesystem> <random>)
add_dependencies(ferry_tests ferry_programs)
target_compile_definitions(ferry_tests PRIVATE $<$<BOOL:${CMAKE_CROSSCOMPILING}>:FERRY_EMULATED>)
set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
# Beside a test that fills the GPU's memory, no other could open the device.
set(filling "Cuda*FullDevice*:*WholeDevice*")
gtest_discover_tests(ferry_tests ${discovery} TEST_FILTER ${filling} PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
if(FERRY_SANITIZE)
  test_in_shares(Sanitized ferry_tests --gtest_filter=-Slow*:${filling})
else()
  gtest_discover_tests(ferry_tests ${discovery} TEST_FILTER -${filling} PROPERTIES TIMEOUT 1800)
endif()

# Transfer's and the runner's tests alone, which are quick enough to build for ThreadSanitizer in every CI run.
if(FERRY_SANITIZE STREQUAL "thread")
  list(FILTER sources INCLUDE REGEX "/support/(fake_|every_|spy_)|/transfer/|/measure/(runner|trial|verification)_test")
  ferry_test_program(ferry_thread_tests ${sources})
  target_link_libraries(ferry_thread_tests PRIVATE Ferry::suites)
  test_in_shares(Threads ferry_thread_tests)
endif()

if(FERRY_WITH_OPENCL)
  add_library(ferry_faults MODULE faults/fault.cpp faults/opencl.cpp faults/radeon.cpp faults/spoiling.cpp)
  # It is also preloaded into programs such as `timeout`, which have no sanitizer's runtime.
  block()
    set(FERRY_SANITIZE "")
    ferry_settings(ferry_faults)
  endblock()
  target_link_libraries(ferry_faults PRIVATE Boost::headers ${CMAKE_DL_LIBS})
  target_include_directories(ferry_faults SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  set_target_properties(ferry_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ferry_tests>)
  add_dependencies(ferry_tests ferry_faults)
endif()

ferry_program(turn_taker tools/programs/turn_taker.cpp)
add_dependencies(ferry_tests turn_taker)

add_subdirectory(watching/programs)

foreach(example custom_benchmark native_benchmark copy_cost nightly_check transfer)
  add_subdirectory(../examples/${example} examples/${example})
  get_property(targets DIRECTORY ../examples/${example} PROPERTY BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets saxpy_kernel)
  foreach(target ${targets})
    ferry_settings(${target})
  endforeach()
endforeach()

add_dependencies(ferry_tests offload_cost)

include(runtimes.cmake)
include(compilers.cmake)
if(NOT FERRY_SANITIZE)
  add_subdirectory(packaging)
endif()
