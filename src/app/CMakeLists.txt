set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(tandem_build_info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info} -DVERSION=${PROJECT_VERSION}
    "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteBuildInfo.cmake
  BYPRODUCTS ${build_info}
  COMMENT "Reading the commit"
  VERBATIM)

add_library(tandem_app STATIC
  accept.cpp accept_options.cpp
  benchmark.cpp benchmark_options.cpp command_line.cpp common_options.cpp doctor.cpp emulation_option.cpp invocation.cpp
  job.cpp options.cpp placement.cpp plan.cpp problem_options.cpp report.cpp run_job.cpp stop_signals.cpp
  tune.cpp watchdog.cpp ${build_info})
set_source_files_properties(${build_info} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # tools/lint builds nothing
add_dependencies(tandem_app tandem_build_info)
target_link_libraries(tandem_app
  PUBLIC tandem_acceptance tandem_campaign tandem_machine tandem_report tandem_tuning PRIVATE CLI11::CLI11)
# Little here is timed, and CLI11 takes several times as long to compile with optimisation.
target_compile_options(tandem_app PRIVATE -O0)
set_source_files_properties(watchdog.cpp PROPERTIES COMPILE_OPTIONS -O2)  # the solver calls it in every wait

add_executable(xhpl main.cpp start_mask.cpp)
target_link_libraries(xhpl PRIVATE tandem_app)
