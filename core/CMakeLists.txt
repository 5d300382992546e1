file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB public_dirs */include)
ferry_library(ferry_core ${sources})
ferry_forbid_native_headers(ferry_core)
target_include_directories(ferry_core PUBLIC "$<BUILD_INTERFACE:${public_dirs}>")
target_link_libraries(ferry_core PRIVATE Boost::program_options Threads::Threads PkgConfig::FerryHwloc ${CMAKE_DL_LIBS}
                                         $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(cli/flags.cpp PROPERTIES COMPILE_DEFINITIONS FERRY_VERSION="${PROJECT_VERSION}")
