add_library(tandem_campaign STATIC
  choices.cpp doctor_report.cpp dry_run.cpp header.cpp inventory.cpp memory_budget.cpp progress.cpp
  quick_order.cpp reporter.cpp run_sweep.cpp tracer.cpp)
target_link_libraries(tandem_campaign PUBLIC tandem tandem_formats)
target_compile_options(tandem_campaign PRIVATE -O1)
