add_library(tandem_tuning STATIC planned_sweep.cpp planner.cpp target.cpp)
target_link_libraries(tandem_tuning PUBLIC tandem_campaign tandem_model)
target_compile_options(tandem_tuning PRIVATE -O1)
