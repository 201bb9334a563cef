# The binary packages that cpack makes. The source package is made by tools/package/source.

set(CPACK_PACKAGE_NAME tandem-hpl)
set(CPACK_PACKAGE_VENDOR "Tandem HPL")
set(CPACK_PACKAGE_CONTACT "Tandem HPL" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_FILE_NAME tandem-hpl-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Holds the program xhpl, sample inputs, and the solver as a C++ library.")
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The libraries alone do not bring the launcher, and Open MPI needs its daemon even for one rank.
if(TANDEM_MPI_IS_OPEN_MPI)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
elseif(TANDEM_MPI_IS_MPICH)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
endif()

include(CPack)
# Without this file there is no package_source target, which would pack build folders and no libraries.
file(REMOVE ${PROJECT_BINARY_DIR}/CPackSourceConfig.cmake)
