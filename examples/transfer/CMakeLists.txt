cmake_minimum_required(VERSION 3.25)
project(transfer CXX)

if(NOT TARGET Ferry::transfer)
  find_package(Ferry REQUIRED COMPONENTS transfer)
endif()

foreach(backend cuda opencl)
  string(TOUPPER ${backend} name)
  if(FERRY_WITH_${name})
    add_executable(transfer_${backend} transfer_${backend}.cpp)
    target_link_libraries(transfer_${backend} PRIVATE Ferry::transfer)
  endif()
endforeach()

add_executable(transfer_loader loader.cpp)
target_link_libraries(transfer_loader PRIVATE Ferry::transfer)
