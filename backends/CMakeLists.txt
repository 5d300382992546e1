ferry_library(ferry_device . registry.cpp)
ferry_publish(ferry_device device)
ferry_sees(ferry_device base device)
target_link_libraries(ferry_device PUBLIC ferry_device_api)

foreach(backend cuda opencl)
  string(TOUPPER ${backend} name)
  if(FERRY_WITH_${name})
    add_subdirectory(${backend})
    ferry_sees(ferry_${backend} base device ${backend})
    target_include_directories(ferry_${backend} PRIVATE .)
    target_link_libraries(ferry_device PUBLIC ferry_${backend})
    target_compile_definitions(ferry_device PUBLIC FERRY_WITH_${name})
  endif()
endforeach()

if(FERRY_WITH_OPENCL)
  add_library(ferry_opencl_calls OBJECT EXCLUDE_FROM_ALL opencl_calls/indirect.cpp)
  ferry_settings(ferry_opencl_calls)
  target_include_directories(ferry_opencl_calls PUBLIC .)
  target_include_directories(ferry_opencl_calls SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  # With every call taken care of, the linker drops the loader.
  target_link_options(ferry_opencl_calls INTERFACE LINKER:--as-needed)

  # For a program or a module that opens the loader when it first needs it.
  foreach(kind program module)
    set(target ferry_opencl_for_${kind})
    add_library(${target} OBJECT EXCLUDE_FROM_ALL opencl_calls/on_demand.cpp)
    ferry_settings(${target})
    target_compile_definitions(${target} PRIVATE FERRY_IN_PROGRAM=$<IF:$<STREQUAL:${kind},program>,true,false>)
    target_link_libraries(${target} PUBLIC ferry_base ferry_opencl_calls ${CMAKE_DL_LIBS}
                          INTERFACE $<TARGET_OBJECTS:ferry_opencl_calls>)
  endforeach()
endif()
