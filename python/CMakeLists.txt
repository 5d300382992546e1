find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK NB_DOMAIN ferry ${sources})
ferry_settings(_core)
ferry_sees(_core base device transfer results measure analysis report suites cuda opencl)
target_include_directories(_core PRIVATE ${Ferry_SOURCE_DIR})
target_link_libraries(_core PRIVATE ferry_suites ferry_report $<TARGET_NAME_IF_EXISTS:ferry_opencl_for_module>)
# PyTorch and others bring their own fmt, CUDA runtime and C++ library into the process.
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map)
# nanobind's sources are not written for a unity build.
get_property(targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^nanobind")
set_target_properties(${targets} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

set(programs ferry_program bm_copy_buffer_program)
add_custom_target(ferry_python ALL DEPENDS _core ${programs})

if(SKBUILD)
  install(TARGETS _core DESTINATION ferry)
  install(TARGETS ${programs} DESTINATION ferry/bin)
  install(TARGETS ${FERRY_LOADABLES} DESTINATION ferry/bin/${FERRY_LIBRARY_FOLDER})
  if(FERRY_NOTICES)
    install(DIRECTORY ${FERRY_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
  endif()
  return()
endif()

# For the tests, the build folder has the package as a wheel would, with links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/ferry)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ferry ferry/*.py* ferry/py.typed ferry/_frameworks)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ferry/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

if(FERRY_TESTS AND FERRY_WITH_OPENCL)
  add_test(NAME Python COMMAND ${Python_EXECUTABLE} -m pytest -q WORKING_DIRECTORY ${Ferry_SOURCE_DIR})
  set_tests_properties(Python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} COST 90)
endif()
