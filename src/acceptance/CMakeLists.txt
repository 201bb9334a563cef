add_library(tandem_acceptance STATIC
  # From records to a verdict, which is all that xhpl report needs.
  assessment.cpp bandwidths.cpp criteria.cpp evidence.cpp host_list.cpp integrity.cpp presence.cpp rates.cpp
  results.cpp roster.cpp summary.cpp
  # The run that makes the records.
  config_file.cpp crew.cpp network.cpp problems.cpp scribe.cpp settings.cpp stages.cpp trial.cpp)
target_link_libraries(tandem_acceptance PUBLIC tandem_campaign tandem_machine PRIVATE tandem_tuning)
target_compile_options(tandem_acceptance PRIVATE $<$<CONFIG:Release>:-O1>)
