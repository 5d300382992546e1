find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp core/*.cpp backends/*.cpp suites/*.cpp tools/*.cpp)
foreach(backend cuda opencl)
  string(TOUPPER ${backend} name)
  if(NOT FERRY_WITH_${name})
    list(FILTER sources EXCLUDE REGEX "/${backend}_test.cpp")
  endif()
endforeach()

ferry_program(ferry_tests ${sources})
target_include_directories(ferry_tests PRIVATE .)
target_link_libraries(ferry_tests PRIVATE ferry_suites nlohmann_json::nlohmann_json GTest::gmock_main)
# Optimising the tests would take longer than running them.
target_compile_options(ferry_tests PRIVATE -O0)
target_precompile_headers(ferry_tests PRIVATE <gmock/gmock.h> <fmt/format.h> <filesystem> <random>)
add_dependencies(ferry_tests ferry_programs)
gtest_discover_tests(ferry_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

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
