# A toolchain file for building on Debian for POWER8. CMAKE_SYSROOT is a ppc64el Debian tree with Open MPI
# and the other libraries, such as the one that tools/portability makes.

if(NOT IS_DIRECTORY "${CMAKE_SYSROOT}/usr/lib/powerpc64le-linux-gnu")
  message(FATAL_ERROR "CMAKE_SYSROOT (SYSROOTdir in a Make file) is '${CMAKE_SYSROOT}', which is no ppc64el tree.")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSROOT)
set(target_libraries ${CMAKE_SYSROOT}/usr/lib/powerpc64le-linux-gnu)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ppc64le)
set(CMAKE_CXX_COMPILER powerpc64le-linux-gnu-g++)
# The compiler would otherwise take its own copy of glibc's start files.
set(CMAKE_EXE_LINKER_FLAGS_INIT -B${target_libraries})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-ppc64le -cpu power8 -L ${CMAKE_SYSROOT})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_DISABLE_FIND_PACKAGE_PkgConfig ON)
set(MPI_HOME ${target_libraries}/openmpi CACHE PATH "The target's MPI")
