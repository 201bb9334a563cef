foreach(layer solver machine formats campaign app model)
  add_subdirectory(${layer})
endforeach()
