# The programs, the headers, a relocatable CMake package, and what CPack makes of them.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ferry)
get_property(libraries GLOBAL PROPERTY FERRY_LIBRARIES)
get_property(header_folders GLOBAL PROPERTY FERRY_HEADER_FOLDERS)

install(TARGETS ferry_library ${libraries} EXPORT Ferry INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${header_folders} TYPE INCLUDE)
install(EXPORT Ferry NAMESPACE Ferry:: DESTINATION ${package_dir} FILE FerryTargets.cmake)
configure_package_config_file(cmake/FerryConfig.cmake.in FerryConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/FerryConfig.cmake ${PROJECT_BINARY_DIR}/FerryConfigVersion.cmake
        DESTINATION ${package_dir})
install(FILES cmake/FerryKernels.cmake backends/cuda/dialect.cuh DESTINATION ${package_dir})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ferry)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ferry)

if(NOT TARGET ferry_programs)
  return()
endif()

install(TARGETS ${FERRY_LOADABLES} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry)
if(FERRY_NOTICES)
  install(DIRECTORY ${FERRY_NOTICES}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ferry/licenses)
endif()

function(ferry_install_program name folder)
  if(TARGET ${name}_program)
    install(TARGETS ${name}_program DESTINATION ${folder})
  endif()
endfunction()
# Each program writes its own man pages and completion, so it must be able to run here.
set(help ${PROJECT_BINARY_DIR}/share)
foreach(name bm_copy_buffer ferry ferry-fleet)
  ferry_install_program(${name} ${CMAKE_INSTALL_BINDIR})
  if(TARGET ${name}_program AND NOT CMAKE_CROSSCOMPILING AND NOT FERRY_SANITIZE)
    add_custom_command(
      OUTPUT ${help}/man/man1/${name}.1 DEPENDS ${name}_program cmake/WriteHelp.cmake VERBATIM
      COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${name}_program> -DFOLDER=${help} -P
              ${PROJECT_SOURCE_DIR}/cmake/WriteHelp.cmake)
    add_custom_target(${name}_help ALL DEPENDS ${help}/man/man1/${name}.1)
  endif()
endforeach()
install(DIRECTORY ${help}/man/ TYPE MAN OPTIONAL)
install(DIRECTORY ${help}/bash-completion TYPE DATA OPTIONAL)
# Off the PATH, so that it shadows nobody's copy.
ferry_install_program(bandwidthTest ${CMAKE_INSTALL_LIBEXECDIR}/ferry)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME ferry)
  set(CPACK_PACKAGE_CONTACT "The Ferry project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SECTION utils)
  # The programs open the loader when they need it. The rest is for a program that links the library.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, libboost-program-options-dev, ocl-icd-opencl-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, openmpi-bin")
  include(CPack)
endif()
