find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp base/*.cpp transfer/*.cpp results/*.cpp measure/*.cpp analysis/*.cpp
     report/*.cpp docs/*.cpp backends/*.cpp suites/*.cpp tools/*.cpp)
foreach(backend cuda opencl)
  string(TOUPPER ${backend} name)
  if(NOT FERRY_WITH_${name})
    list(FILTER sources EXCLUDE REGEX "/${backend}_test.cpp")
  endif()
endforeach()

ferry_program(ferry_tests ${sources} fuzz/targets.cpp)
target_compile_definitions(ferry_tests PRIVATE FERRY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(ferry_tests PRIVATE .)
target_link_libraries(ferry_tests PRIVATE nlohmann_json::nlohmann_json GTest::gmock_main)
# Optimising the tests would take longer than running them.
target_compile_options(ferry_tests PRIVATE -O0)
target_precompile_headers(ferry_tests PRIVATE <gmock/gmock.h> <fmt/format.h> <filesystem> <random>)
add_dependencies(ferry_tests ferry_programs)
gtest_discover_tests(ferry_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 1800)

if(FERRY_WITH_OPENCL)
  add_library(ferry_faults MODULE faults/layer.cpp)
  ferry_settings(ferry_faults)
  target_include_directories(ferry_faults SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  set_target_properties(ferry_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ferry_tests>)
  add_dependencies(ferry_tests ferry_faults)
endif()

foreach(example custom_benchmark copy_cost transfer)
  add_subdirectory(../examples/${example} examples/${example})
  get_property(targets DIRECTORY ../examples/${example} PROPERTY BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets saxpy_kernel)
  foreach(target ${targets})
    ferry_settings(${target})
  endforeach()
endforeach()

# The tests that run on every device, again on a second vendor's runtime.
function(test_on_runtime name icd)
  find_file(FERRY_ICD_${name} ${icd} PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
  add_test(NAME Runtime.${name} COMMAND ferry_tests --gtest_filter=Every/*opencl*)
  set_tests_properties(Runtime.${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "opencl has no device"
                                                  ENVIRONMENT "OCL_ICD_VENDORS=${FERRY_ICD_${name}};${ARGN}")
  if(NOT FERRY_ICD_${name} OR NOT FERRY_WITH_OPENCL OR FERRY_SANITIZE)
    set_tests_properties(Runtime.${name} PROPERTIES DISABLED ON)
  endif()
endfunction()
test_on_runtime(rusticl rusticl.icd RUSTICL_ENABLE=llvmpipe)
test_on_runtime(clover mesa.icd LP_CL=1)

find_library(FERRY_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(FERRY_OCLGRIND_ICD AND FERRY_WITH_OPENCL)
  add_test(NAME SlowRuntime.oclgrind
           COMMAND ferry_tests --gtest_filter=Every/Cases*opencl*:Every/*Kernel*opencl*:Every/Transfers*Match*opencl*)
  # Oclgrind keeps all queues' commands in maps with no lock, so two lanes may call it only in turns.
  set(environment OCL_ICD_VENDORS=${FERRY_OCLGRIND_ICD} OCLGRIND_DATA_RACES=1 OCLGRIND_UNIFORM_WRITES=1
                  OPENCL_LAYERS=$<TARGET_FILE:ferry_faults> FERRY_FAULT=serial:0)
  # It reports a bad access or a race with the work-item's place, and exits with 0.
  set_tests_properties(SlowRuntime.oclgrind PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}"
                                                       FAIL_REGULAR_EXPRESSION "[Ee]ntity:|opencl has no device")
endif()

if(FERRY_INSTALL AND FERRY_WITH_OPENCL AND NOT FERRY_SANITIZE)
  foreach(name Packaging.install SlowPackaging.tarball SlowPackaging.deb SlowPackaging.parent)
    string(REGEX REPLACE ".*\\." "" way ${name})
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/check ${way} ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK install_manifest)
  endforeach()
endif()
