cmake_minimum_required(VERSION 3.25)
project(nightly_check CXX)

if(NOT TARGET Ferry::suites)
  find_package(Ferry REQUIRED COMPONENTS suites report)
endif()

add_executable(nightly_check nightly_check.cpp)
target_link_libraries(nightly_check PRIVATE Ferry::suites Ferry::report)
