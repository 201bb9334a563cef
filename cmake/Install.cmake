# What cmake --install and the binary packages hold.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS xhpl)
install(DIRECTORY hpl_dat DESTINATION ${CMAKE_INSTALL_DATADIR}/tandem)
install(PROGRAMS tools/accept.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/tandem)
install(DIRECTORY tools/reframe DESTINATION ${CMAKE_INSTALL_DATADIR}/tandem FILES_MATCHING PATTERN *.py
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.in EXCLUDE)
if(TANDEM_BUNDLE)
  install(DIRECTORY ${TANDEM_BUNDLE}/licences DESTINATION ${CMAKE_INSTALL_DOCDIR})
endif()

install(CODE "
  set(XHPL [[$<TARGET_FILE:xhpl>]])
  set(VERSION ${PROJECT_VERSION})
  set(TEMPLATE [[${PROJECT_SOURCE_DIR}/docs/xhpl.1.in]])
  set(OUTPUT [[${PROJECT_BINARY_DIR}/xhpl.1]])
  include([[${CMAKE_CURRENT_LIST_DIR}/WriteManPage.cmake]])")
install(FILES ${PROJECT_BINARY_DIR}/xhpl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Inside this project the library also offers src/ and fmt's headers. Outside, it offers include/ alone.
get_target_property(includes tandem INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM includes REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
get_target_property(links tandem INTERFACE_LINK_LIBRARIES)
list(TRANSFORM links REPLACE "^fmt::fmt$" "$<BUILD_INTERFACE:fmt::fmt>")
if(NOT TANDEM_BUNDLE)
  list(APPEND links "$<INSTALL_INTERFACE:$<LINK_ONLY:fmt::fmt>>")
endif()
set_target_properties(tandem PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${includes}" INTERFACE_LINK_LIBRARIES "${links}")
target_compile_features(tandem INTERFACE cxx_std_20)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tandem)
install(TARGETS tandem EXPORT tandem INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tandem TYPE INCLUDE)
install(EXPORT tandem NAMESPACE tandem:: FILE tandem-targets.cmake DESTINATION ${package_folder})
cmake_path(GET OpenBLAS_LIBRARY PARENT_PATH openblas_folder)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tandem-config.cmake.in package/tandem-config.cmake @ONLY)
write_basic_package_version_file(package/tandem-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
