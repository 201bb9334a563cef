# nvcc refuses a g++ that is newer than itself. It then gets an older one, for the kernels' files alone.

if(TANDEM_NVCC_WORKS OR CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX})
  return()
endif()

set(nvcc_command ${CMAKE_CUDA_COMPILER})
if(NOT nvcc_command)
  separate_arguments(nvcc_command UNIX_COMMAND "$ENV{CUDACXX}")
endif()
list(APPEND nvcc_command -E -x cu /dev/null)

function(tandem_nvcc_accepts result host_compiler)
  execute_process(COMMAND ${nvcc_command} -ccbin ${host_compiler} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

execute_process(COMMAND ${nvcc_command} RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE complaint)
if(status EQUAL 0)
  return()
endif()

find_program(older_compiler NAMES g++-15 g++-14 g++-13 g++-12 g++-11 g++ VALIDATOR tandem_nvcc_accepts NO_CACHE)
if(NOT older_compiler)
  list(GET nvcc_command 0 nvcc)
  message(FATAL_ERROR "${nvcc} fails with every g++ on PATH (${status}):\n${complaint}"
    "If it needs an older one, install that beside yours, or name it in CMAKE_CUDA_HOST_COMPILER (CUDAhostCXX in a "
    "Make file). TANDEM_CUDA=OFF builds for CPUs only.")
endif()
set(CMAKE_CUDA_HOST_COMPILER ${older_compiler} CACHE FILEPATH "The compiler for nvcc to use" FORCE)
