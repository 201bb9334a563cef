tandem_test_program(campaign_tests
  SOURCES doctor_report_test.cpp emulation_test.cpp planning_test.cpp reporting_test.cpp session_test.cpp
  LIBRARIES tandem_campaign)
target_compile_definitions(campaign_tests PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(campaign_tests fake_nvml)
tandem_test(campaign.session RANKS 3 LABELS sanitize COMMAND $<TARGET_FILE:campaign_tests> "[session]")
tandem_test(campaign COMMAND $<TARGET_FILE:campaign_tests>)
