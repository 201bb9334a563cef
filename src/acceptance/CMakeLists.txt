add_library(tandem_acceptance STATIC
  assessment.cpp bandwidths.cpp criteria.cpp evidence.cpp host_list.cpp integrity.cpp presence.cpp rates.cpp
  results.cpp roster.cpp summary.cpp)
target_link_libraries(tandem_acceptance PUBLIC tandem_campaign tandem_machine)
target_compile_options(tandem_acceptance PRIVATE -O1)
