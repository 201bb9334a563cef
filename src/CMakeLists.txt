# Each layer is added once its folder has a CMakeLists.txt.
foreach(layer solver machine formats campaign app)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
