# Refuses a compiler that is too old, before its errors can hide the cause.

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CROSSCOMPILING)
  set(oldest_GNU 14)  # POWER8 is tested with the cross compiler of Debian's stable release
endif()
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to g++ ${oldest_GNU} "
    "or Clang ${oldest_Clang}, or a later one, and delete ${PROJECT_BINARY_DIR}/CMakeCache.txt.")
endif()

# Clang takes the distribution's C++ library, which may be much older than itself.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__cpp_lib_ranges_to_container version TANDEM_HAS_CXX23_LIBRARY)
if(NOT TANDEM_HAS_CXX23_LIBRARY)
  unset(TANDEM_HAS_CXX23_LIBRARY CACHE)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} uses a C++ library that lacks C++23. For Clang, add "
    "--gcc-install-dir=FOLDER to CMAKE_CXX_FLAGS, with the folder of g++ ${oldest_GNU}'s libgcc.a.")
endif()
