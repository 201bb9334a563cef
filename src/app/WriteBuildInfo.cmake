# Runs at every build. configure_file leaves OUTPUT alone unless its text changes.
set(commit unknown)
if(EXISTS ${SOURCE_DIR}/.git)
  set(git git --no-optional-locks -C ${SOURCE_DIR})
  execute_process(COMMAND ${git} rev-parse --short=12 HEAD
    RESULT_VARIABLE status OUTPUT_VARIABLE head OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(status EQUAL 0)
    set(commit ${head})
    execute_process(COMMAND ${git} status --porcelain --untracked-files=no OUTPUT_VARIABLE changes)
    if(NOT changes STREQUAL "")
      string(APPEND commit -dirty)
    endif()
  endif()
elseif(EXISTS ${SOURCE_DIR}/.commit)
  # Only the source package has this file.
  file(STRINGS ${SOURCE_DIR}/.commit commit)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/build_info.cpp.in ${OUTPUT} @ONLY)
