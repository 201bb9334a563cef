add_library(tandem_formats STATIC
  dat_lines.cpp hpl_dat.cpp netlib_text.cpp output_file.cpp quantities.cpp results_file.cpp
  results_reader.cpp sweep.cpp trace_file.cpp)
target_include_directories(tandem_formats PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tandem_formats PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
# Nothing here is timed, and the JSON templates take much longer to compile at higher levels.
target_compile_options(tandem_formats PRIVATE $<$<CONFIG:Release>:-O1>)
