# Searches that obey the user: a folder that was named is the only place where we look, so that a
# mistake stops the build and does not quietly give it another library.

set(tandem_make_name_MPI_HOME MPdir)
set(tandem_make_name_OpenBLAS_ROOT LAdir)
set(tandem_make_name_hwloc_ROOT HWLOCdir)
set(tandem_make_name_CUDAToolkit_ROOT CUDAdir)

# Stops because `what` was not found, and names the variable that decides where it is looked for.
function(tandem_stop_without what variable package)
  set(names "${variable} (${tandem_make_name_${variable}} in a Make file)")
  if(NOT ${variable})
    message(FATAL_ERROR "Cannot find ${what}. Load its module, install ${package}, or set ${names}.")
  elseif(NOT IS_DIRECTORY "${${variable}}")
    message(FATAL_ERROR "${names} is ${${variable}}, which is not a folder.")
  endif()
  message(FATAL_ERROR "${names} is ${${variable}}, which does not hold ${what}.")
endfunction()

# Where no folder was named. Modules announce themselves through pkg-config, CMAKE_PREFIX_PATH or the
# linker's variables.
function(tandem_search_library result library)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(pc_${library} QUIET ${library})
  endif()
  find_library(${result} ${library} HINTS ENV LIBRARY_PATH ${pc_${library}_LIBDIR} PATHS ENV LD_LIBRARY_PATH)
endfunction()

# Sets NAME_LIBRARY and NAME_INCLUDE_DIR, and defines the target NAME::NAME.
function(tandem_find_library name library header package)
  set(root "${${name}_ROOT}")
  if(NOT root STREQUAL "${${name}_SEARCHED_ROOT}")
    unset(${name}_LIBRARY CACHE)
    unset(${name}_INCLUDE_DIR CACHE)
    set(${name}_SEARCHED_ROOT "${root}" CACHE INTERNAL "")
  endif()

  if(root)
    set(only NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    set(root_headers ${root}/include)
    find_library(${name}_LIBRARY ${library} PATHS ${root}
      PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE} ${only})
  else()
    tandem_search_library(${name}_LIBRARY ${library})
  endif()
  if(NOT ${name}_LIBRARY)
    tandem_stop_without(lib${library} ${name}_ROOT ${package})
  endif()

  # The header must be this library's own, so it is looked for beside it first.
  cmake_path(GET ${name}_LIBRARY PARENT_PATH folder)
  string(REPLACE /usr/lib/ /usr/include/ debian_folder ${folder})
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${folder} ${folder}/../include ${debian_folder} ${root_headers}
    PATH_SUFFIXES ${library} ${only})
  if(NOT ${name}_INCLUDE_DIR)
    tandem_stop_without(${header} ${name}_ROOT ${package})
  endif()

  add_library(${name}::${name} UNKNOWN IMPORTED)
  set_target_properties(${name}::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()
