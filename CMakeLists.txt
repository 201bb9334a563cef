cmake_minimum_required(VERSION 4.4)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
  message(FATAL_ERROR "Building here would overwrite the Makefile. Delete CMakeCache.txt and CMakeFiles, "
    "and run: cmake -S . -B build")
endif()
project(tandem VERSION 0.1.0 DESCRIPTION "The HPL benchmark for GPUs and CPUs together" LANGUAGES CXX)

option(TANDEM_TESTS "Build the tests, which need Catch2" OFF)
option(TANDEM_WERROR "Treat compiler warnings as errors" OFF)
set(TANDEM_CUDA AUTO CACHE STRING "Build the CUDA engine: AUTO (if there is a toolkit), ON or OFF")
set(TANDEM_SANITIZE "" CACHE STRING "Sanitizers for the host code, such as address,undefined")
set(TANDEM_DATA_DIR "" CACHE PATH "Third-party inputs for the tests that use them; they are skipped without")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and looking preprocesses every source once more
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # with CMAKE_UNITY_BUILD, as in CI, each target is one source
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)  # static libraries need not wait for each other
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/RunPath.cmake)
include(cmake/Warnings.cmake)

add_subdirectory(src)
add_subdirectory(tools/benchmarks)
if(TANDEM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
include(cmake/Packages.cmake)
include(cmake/Summary.cmake)
