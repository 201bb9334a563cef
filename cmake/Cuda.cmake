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

include(${CMAKE_CURRENT_LIST_DIR}/CudaHostCompiler.cmake)

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(choose_architectures ON)
endif()
set(CMAKE_CUDA_STANDARD 17)  # POWER machines have old toolkits
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
set(TANDEM_NVCC_WORKS ON CACHE INTERNAL "CMake has settled on a host compiler")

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
