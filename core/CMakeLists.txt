set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set(boost_headers $<BUILD_INTERFACE:Boost::headers>)

ferry_folder_library(ferry_base base)
ferry_sees(ferry_base base)
target_link_libraries(ferry_base PRIVATE Threads::Threads ${boost_headers})

# With the backends, this makes Ferry::device.
ferry_folder_library(ferry_device_api device)
ferry_sees(ferry_device_api base device)
target_link_libraries(ferry_device_api PUBLIC ferry_base)

ferry_folder_library(ferry_transfer transfer)
ferry_publish(ferry_transfer transfer)
ferry_sees(ferry_transfer base device transfer)
target_link_libraries(ferry_transfer PUBLIC ferry_device PRIVATE ${CMAKE_DL_LIBS})

ferry_folder_library(ferry_results results)
ferry_publish(ferry_results results)
ferry_sees(ferry_results base device_facts results json)
target_link_libraries(ferry_results PUBLIC ferry_device_api PRIVATE ${json} ${boost_headers})

ferry_folder_library(ferry_measure measure)
ferry_publish(ferry_measure measure)
ferry_sees(ferry_measure base device results measure)
target_link_libraries(ferry_measure PUBLIC ferry_device ferry_results PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(measure/context.cpp PROPERTIES COMPILE_DEFINITIONS FERRY_VERSION="${PROJECT_VERSION}")

ferry_folder_library(ferry_analysis analysis)
ferry_publish(ferry_analysis analysis)
ferry_sees(ferry_analysis base device_facts results analysis)
target_link_libraries(ferry_analysis PUBLIC ferry_results PRIVATE ${boost_headers})

ferry_folder_library(ferry_report report)
ferry_publish(ferry_report report)
ferry_sees(ferry_report base device_facts results analysis_types report json)
target_link_libraries(ferry_report PUBLIC ferry_results ferry_analysis PRIVATE ${json})

ferry_folder_library(ferry_main cli)
ferry_publish(ferry_main main)
ferry_sees(ferry_main base device transfer results measure analysis report cli flag_parser)
target_link_libraries(ferry_main PUBLIC ferry_transfer ferry_measure ferry_analysis ferry_report
                      PRIVATE Boost::program_options)

# These spend their time in fmt and in the allocator, so more would only slow the build.
foreach(target ferry_report ferry_main)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
