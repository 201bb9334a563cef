foreach(layer solver machine formats campaign model tuning acceptance report app)
  add_subdirectory(${layer})
endforeach()
