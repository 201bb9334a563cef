add_library(tandem_campaign STATIC
  choices.cpp doctor_report.cpp dry_run.cpp emulation.cpp header.cpp inventory.cpp memory_budget.cpp power.cpp
  progress.cpp ranking.cpp reporter.cpp resume.cpp run_sweep.cpp session.cpp tracer.cpp)
target_link_libraries(tandem_campaign PUBLIC tandem tandem_formats tandem_machine)
target_compile_options(tandem_campaign PRIVATE $<$<CONFIG:Release>:-O1>)
