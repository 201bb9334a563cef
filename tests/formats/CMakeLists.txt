tandem_test_program(formats_tests
  SOURCES hpl_dat_test.cpp hpl_dat_properties_test.cpp netlib_text_test.cpp output_file_test.cpp
    quantities_test.cpp results_file_test.cpp results_reader_test.cpp
  LIBRARIES tandem_formats)
tandem_test(formats COMMAND $<TARGET_FILE:formats_tests>)
