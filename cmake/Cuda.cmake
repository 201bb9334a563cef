# Sets TANDEM_HAS_CUDA and, if that is true, enables the language.

set(TANDEM_HAS_CUDA OFF)
if(NOT TANDEM_CUDA)
  return()
endif()

if(CUDAToolkit_ROOT AND NOT EXISTS ${CUDAToolkit_ROOT}/bin/nvcc)
  tandem_stop_without(bin/nvcc CUDAToolkit_ROOT "the CUDA toolkit")
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(nvcc nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
    PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
  if(nvcc)
    set(CMAKE_CUDA_COMPILER ${nvcc})
  elseif(TANDEM_CUDA STREQUAL "AUTO")
    return()
  else()
    tandem_stop_without(nvcc CUDAToolkit_ROOT "the CUDA toolkit")
  endif()
endif()

# nvcc refuses a g++ that is newer than itself. It then gets an older one, for the kernels' files alone.
function(tandem_nvcc_accepts result host_compiler)
  if(host_compiler)
    set(choice -ccbin ${host_compiler})
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${choice} -E -x cu /dev/null
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(CMAKE_CUDA_COMPILER AND NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(accepts_default TRUE)
  tandem_nvcc_accepts(accepts_default "")
  if(NOT accepts_default)
    find_program(CMAKE_CUDA_HOST_COMPILER NAMES g++-15 g++-14 g++-13 g++-12 g++-11 g++
      VALIDATOR tandem_nvcc_accepts)
    if(NOT CMAKE_CUDA_HOST_COMPILER)
      message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} accepts no g++ on PATH. Install an older one beside yours, or "
        "name one in CMAKE_CUDA_HOST_COMPILER (CUDAhostCXX in a Make file). TANDEM_CUDA=OFF builds for CPUs only.")
    endif()
  endif()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(choose_architectures ON)
endif()
set(CMAKE_CUDA_STANDARD 17)  # POWER machines have old toolkits
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)

# nvcc's host compiler may be older than ours, and CMake would then link everything to its C++ runtime.
foreach(folder IN LISTS CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES)
  if(EXISTS ${folder}/libstdc++.so)
    list(REMOVE_ITEM CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${folder})
  endif()
endforeach()

# Login nodes have no GPU to ask, so the default is every data-centre GPU up to Hopper that the toolkit
# knows. The last entry also carries PTX, which the driver compiles for Blackwell and later.
if(choose_architectures)
  set(architectures 75-real 80-real 90)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    list(PREPEND architectures 60-real 70-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "The GPUs to compile for" FORCE)
endif()

# The libraries must be those of the compiler's own toolkit. FindCUDAToolkit looks for them beside the
# runtime, and would prefer a runtime in the system's folders.
set(toolkit_folders ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
list(FILTER toolkit_folders EXCLUDE REGEX "/stubs$")
find_library(CUDA_CUDART cudart PATHS ${toolkit_folders} NO_DEFAULT_PATH)
find_package(CUDAToolkit)
if(NOT TARGET CUDA::cublas)
  tandem_stop_without(cuBLAS CUDAToolkit_ROOT "the whole CUDA toolkit")
endif()
set(TANDEM_HAS_CUDA ON)
