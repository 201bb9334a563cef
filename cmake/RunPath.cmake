# Records in every program where its libraries are, so that it starts with no module loaded. CMake's own
# rule is not enough: it leaves out the folders in LIBRARY_PATH, which modules set, and the compiler's.

if(CMAKE_CROSSCOMPILING)
  return()
endif()

separate_arguments(compiler_arguments UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")  # as in CXX="ccache g++"
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${compiler_arguments} -print-file-name=libstdc++.so
  OUTPUT_VARIABLE cxx_runtime OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
set(libraries ${cxx_runtime} ${OpenBLAS_LIBRARY} ${hwloc_LIBRARY} ${MPI_CXX_LIBRARIES})
if(NOT TANDEM_BUNDLE)
  get_target_property(fmt_library fmt::fmt LOCATION)
  list(APPEND libraries ${fmt_library})
endif()
if(TANDEM_HAS_CUDA)
  list(APPEND libraries ${CUDA_cudart_LIBRARY} ${CUDA_cublas_LIBRARY})
endif()

set(folders "")
foreach(library IN LISTS libraries)
  if(EXISTS ${library})
    file(REAL_PATH ${library} library)
    cmake_path(GET library PARENT_PATH folder)
    if(NOT folder MATCHES "^(/usr)?/lib(64|/${CMAKE_LIBRARY_ARCHITECTURE})?$")
      list(APPEND folders ${folder})
    endif()
  endif()
endforeach()
list(REMOVE_DUPLICATES folders)

# The first is the compiler's, if it has its own. It must come before those that MPI's flags name, which may
# hold an older C++ runtime.
if(folders)
  list(GET folders 0 first)
  add_link_options(LINKER:-rpath,${first})
endif()
list(APPEND CMAKE_BUILD_RPATH ${folders})
list(APPEND CMAKE_INSTALL_RPATH ${folders})
