find_package(Python3 REQUIRED COMPONENTS Interpreter)

tandem_test_program(acceptance_tests SOURCES settings_test.cpp verdict_test.cpp LIBRARIES tandem_app)
target_compile_definitions(acceptance_tests PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/hpl_dat")
tandem_test(acceptance.rules LABELS sanitize COMMAND $<TARGET_FILE:acceptance_tests>)

# xhpl, with the linker putting faulty_parts.cpp in the place of its DGEMM and its GPUs.
add_executable(faulty_xhpl faulty_parts.cpp ../../src/app/main.cpp ../../src/app/start_mask.cpp)
target_link_libraries(faulty_xhpl PRIVATE tandem_app OpenBLAS::OpenBLAS)
target_compile_options(faulty_xhpl PRIVATE -O0)
file(STRINGS faulty_parts.cpp wrapped REGEX "__wrap_")
string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" wrapped "${wrapped}")
list(TRANSFORM wrapped REPLACE "__wrap_" "LINKER:--wrap=")
target_link_options(faulty_xhpl PRIVATE ${wrapped})

add_library(faulty_nvml MODULE faulty_nvml.cpp)
set_target_properties(faulty_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nvml)
add_dependencies(faulty_xhpl faulty_nvml)

function(acceptance_suite suite program)
  tandem_test(acceptance.${suite} COMMAND env XHPL=$<TARGET_FILE:${program}> MPIEXEC=${MPIEXEC_EXECUTABLE}
    OMPI_MCA_odls_base_sigkill_timeout=0 # or mpirun lingers for 2 s after each rejection
    FAULTY_NVML=$<TARGET_FILE_DIR:faulty_nvml>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/app:${PROJECT_SOURCE_DIR}/tests/cluster
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
endfunction()
acceptance_suite(command xhpl)
acceptance_suite(culprits faulty_xhpl)
