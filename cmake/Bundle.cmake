# Run by CPack: puts into the tarball the libraries that a bare node lacks.

if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

set(root ${CPACK_TEMPORARY_INSTALL_DIRECTORY})
# The C and C++ runtimes and the ICD loader must be the node's own, since its GPU driver is loaded with them.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/ferry RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|OpenCL)\\.so")
file(INSTALL ${libraries} DESTINATION ${root}/${CPACK_FERRY_BUNDLE_DIR} FOLLOW_SYMLINK_CHAIN)

# Their licences go with them, where the system keeps those.
foreach(library ${libraries})
  string(REGEX REPLACE ".*/([^.]+)\\.so\\.([0-9]+).*" "\\1\\2" package ${library})
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${root}/${CPACK_FERRY_BUNDLE_DIR}/${package}.copyright)
  endif()
endforeach()
