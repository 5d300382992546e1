# How Ferry's own targets are built. Nothing here reaches a parent project's targets.

function(ferry_settings target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${Ferry_SOURCE_DIR}/core)
  set(flags -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion $<$<BOOL:${FERRY_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND flags -Wno-restrict) # false alarms inside std::string: GCC bug 105329
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND flags -Wno-array-bounds -Wno-stringop-overflow) # false alarms inside fmt 9's big integers
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    list(APPEND flags -Wno-psabi) # notes on compilers that are too old for Ferry
  endif()
  if(FERRY_SANITIZE)
    list(APPEND flags -fsanitize=${FERRY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${FERRY_SANITIZE})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:fmt::fmt>)
  else()
    # libfmt would load the system's C++ library: see ferry_keep_own_runtime.
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  # A unity build makes one unit of each folder.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "all_${folder}")
  endforeach()
endfunction()

# The first libstdc++.so that a process loads serves all its libraries, and a driver or a traced program may need a newer
# one than the system's. So `target` loads none. An exception that passes through glibc, as one from inside
# std::call_once does, then aborts the program.
function(ferry_keep_own_runtime target)
  if(NOT FERRY_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--exclude-libs,ALL)
  endif()
endfunction()

# A library of the sources that follow, with the public headers in `folder`/include.
function(ferry_library target folder)
  add_library(${target} STATIC ${ARGN})
  ferry_settings(${target})
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  if(EXISTS ${folder}/include)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}/include>)
    set_property(GLOBAL APPEND PROPERTY FERRY_HEADER_FOLDERS ${folder}/include/)
  endif()
  set_property(GLOBAL APPEND PROPERTY FERRY_LIBRARIES ${target})
endfunction()

# A library of all the sources below `folder`.
function(ferry_folder_library target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  ferry_library(${target} ${folder} ${sources})
endfunction()

# Programs link `target` as Ferry::`name`.
function(ferry_publish target name)
  add_library(Ferry::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endfunction()

function(ferry_program target)
  add_executable(${target} ${ARGN})
  ferry_settings(${target})
  target_include_directories(${target} PRIVATE ${Ferry_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE Ferry::ferry)
endfunction()

# Writes `output`, which holds the files' text as a C++ string literal.
function(ferry_embed output)
  set(text "")
  foreach(file ${ARGN})
    file(READ ${file} content)
    string(APPEND text "R\"ferry(${content})ferry\"\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${output} CONTENT "@text@" @ONLY)
endfunction()
