# Finds and links the one component COMPONENT.
cmake_minimum_required(VERSION 3.25)
project(component CXX)

find_package(Ferry REQUIRED COMPONENTS ${COMPONENT})

add_executable(program main.cpp)
target_compile_definitions(program PRIVATE $<UPPER_CASE:WITH_${COMPONENT}>)
# All of it, since a linker doesn't ask what the objects that it leaves out would need.
target_link_libraries(program PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,Ferry::${COMPONENT}>)
