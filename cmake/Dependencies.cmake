include(${CMAKE_CURRENT_LIST_DIR}/Search.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/Mpi.cmake)
find_package(Threads REQUIRED)
tandem_find_library(OpenBLAS openblas openblas_config.h libopenblas-dev)
tandem_find_library(hwloc hwloc hwloc.h libhwloc-dev)
# For dlopen and dlsym, which have a library of their own before glibc 2.34.
link_libraries(${CMAKE_DL_LIBS})

file(STRINGS ${hwloc_INCLUDE_DIR}/hwloc.h hwloc_api REGEX "^#define HWLOC_API_VERSION ")
string(REGEX MATCH "0x[0-9a-f]+" hwloc_api "${hwloc_api}")
if(hwloc_api STRLESS 0x00020100)
  tandem_stop_without("hwloc 2.1 or later" hwloc_ROOT "a newer hwloc")
endif()

# Only the source package has this folder: tools/package/source adds it.
set(TANDEM_BUNDLE ${PROJECT_SOURCE_DIR}/third_party)
if(IS_DIRECTORY ${TANDEM_BUNDLE})
  foreach(target fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${TANDEM_BUNDLE}/include)
  endforeach()
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
else()
  set(TANDEM_BUNDLE "")
  set(names fmt CLI11 nlohmann_json)
  set(packages libfmt-dev libcli11-dev nlohmann-json3-dev)
  set(least_nlohmann_json 3.11)  # from which files with and without JSON_DIAGNOSTICS can be linked together
  foreach(name package IN ZIP_LISTS names packages)
    find_package(${name} ${least_${name}} QUIET)
    if(NOT ${name}_FOUND)
      string(JOIN " " wanted ${name} ${least_${name}})
      message(FATAL_ERROR "Cannot find ${wanted}. Install ${package}, add its prefix to CMAKE_PREFIX_PATH, "
        "or build from the source package, which carries it.")
    endif()
  endforeach()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
