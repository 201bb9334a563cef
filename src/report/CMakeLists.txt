add_library(tandem_report STATIC
  acceptance_sections.cpp baseline.cpp chart.cpp csv.cpp equipment.cpp escape.cpp numbers.cpp page.cpp pieces.cpp
  provenance_sections.cpp report.cpp results.cpp run_sections.cpp tuning_sections.cpp)
target_link_libraries(tandem_report PUBLIC tandem_acceptance)
# Nearly all the time goes to parsing JSON, which is elsewhere, and these compile three times as fast.
target_compile_options(tandem_report PRIVATE -O0)
