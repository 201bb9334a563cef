add_library(tandem_tuning STATIC
  dat_output.cpp live_stage.cpp modernise.cpp outcome.cpp parameters.cpp planned_sweep.cpp planner.cpp search.cpp
  slices.cpp space.cpp target.cpp)
target_link_libraries(tandem_tuning PUBLIC tandem_campaign tandem_model)
# The model does the work here.
target_compile_options(tandem_tuning PRIVATE -O0)
