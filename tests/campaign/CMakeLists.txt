tandem_test_program(campaign_tests
  SOURCES doctor_report_test.cpp planning_test.cpp reporting_test.cpp LIBRARIES tandem_campaign)
tandem_test(campaign COMMAND $<TARGET_FILE:campaign_tests>)
