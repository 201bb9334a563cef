add_library(tandem_report STATIC
  acceptance_sections.cpp baseline.cpp chart.cpp csv.cpp equipment.cpp escape.cpp numbers.cpp page.cpp pieces.cpp
  provenance_sections.cpp report.cpp results.cpp run_sections.cpp tuning_sections.cpp)
target_link_libraries(tandem_report PUBLIC tandem_acceptance)
# Without it, the linker may take slow copies of the JSON templates from here for the reader of results files.
target_compile_options(tandem_report PRIVATE $<$<CONFIG:Release>:-O1>)
