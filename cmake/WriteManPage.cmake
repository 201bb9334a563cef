# Runs at install time, and writes TEMPLATE to OUTPUT with the options that XHPL lists in its help.
# A cross-built program cannot start, nor can MPI on some login nodes. The page then refers to --help.

execute_process(COMMAND ${XHPL} --help RESULT_VARIABLE status OUTPUT_VARIABLE help ERROR_QUIET TIMEOUT 60)
if(status EQUAL 0)
  string(REGEX REPLACE "^.*\nUsage:[^\n]*\n+" "" help "${help}")
  string(REGEX REPLACE "\n\n+" "\n\n" help "${help}")
  string(STRIP "${help}" help)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  set(OPTIONS ".nf\n${help}\n.fi")
else()
  set(OPTIONS "Run\n.B xhpl \\-\\-help\nfor the list.")
endif()
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
