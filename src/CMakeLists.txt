foreach(layer solver machine formats campaign app)
  add_subdirectory(${layer})
endforeach()
