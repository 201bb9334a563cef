tandem_test_program(model_tests
  SOURCES figures_test.cpp measurement_test.cpp prediction_test.cpp LIBRARIES tandem_model)
tandem_test(model COMMAND $<TARGET_FILE:model_tests>)

# A measurement has no right answer, but its file must be one that can be read back.
set(figures ${CMAKE_CURRENT_BINARY_DIR}/figures.json)
tandem_test(model_measures RANKS 2 COMMAND $<TARGET_FILE:predict> --device cpu --threads 1 --save ${figures})
tandem_test(model_reads_measured COMMAND $<TARGET_FILE:predict> --machine ${figures} -N 10000 -P 2 -Q 3)
tandem_test(model_forgets_measured COMMAND ${CMAKE_COMMAND} -E rm -f ${figures})
set_tests_properties(model_measures PROPERTIES FIXTURES_SETUP figures)
set_tests_properties(model_reads_measured PROPERTIES FIXTURES_REQUIRED figures)
set_tests_properties(model_forgets_measured PROPERTIES FIXTURES_CLEANUP figures)

tandem_test(model_reads_example
  COMMAND $<TARGET_FILE:predict> --machine ${PROJECT_SOURCE_DIR}/docs/power8-t4.json -N 100000 -Q 4)

tandem_test(model_asks_for_latency
  COMMAND $<TARGET_FILE:predict> --machine ${PROJECT_SOURCE_DIR}/docs/h100.json -N 10000 -Q 2 --link-gbs 10)
set_tests_properties(model_asks_for_latency PROPERTIES PASS_REGULAR_EXPRESSION "give --link-gbs and --link-latency-us")

tandem_test(model_takes_no_octal
  COMMAND $<TARGET_FILE:predict> --machine ${PROJECT_SOURCE_DIR}/docs/h100.json -N 010000)
set_tests_properties(model_takes_no_octal PROPERTIES PASS_REGULAR_EXPRESSION "found '010000' for -N")
