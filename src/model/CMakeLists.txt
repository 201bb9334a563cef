add_library(tandem_model STATIC
  costs.cpp figures.cpp measurement.cpp nominal.cpp prediction.cpp samples.cpp stopwatch.cpp table.cpp
  traffic.cpp)
target_link_libraries(tandem_model PUBLIC tandem tandem_machine PRIVATE tandem_formats nlohmann_json::nlohmann_json)

add_executable(predict predict_main.cpp ../app/start_mask.cpp)
target_link_libraries(predict PRIVATE tandem_model tandem_app)

# Nothing in these is timed, and the JSON templates compile slowly with optimisation.
set_source_files_properties(figures.cpp predict_main.cpp PROPERTIES COMPILE_OPTIONS -O0)
# People edit the figures, so an error names the key.
set_source_files_properties(figures.cpp PROPERTIES COMPILE_DEFINITIONS JSON_DIAGNOSTICS=1)
