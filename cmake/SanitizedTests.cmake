# Which tests run in a build with HSALITE_SANITIZER. They get the label "sanitized", and a suite
# that has none is not built there.
#
# Both marks take a regular expression for the names of tests. A mark may stand anywhere in a suite's
# CMakeLists.txt, and holds for that folder and those below it.

# hsalite_threaded_tests(PATTERN): these tests also run under ThreadSanitizer.
function(hsalite_threaded_tests pattern)
  set_property(DIRECTORY APPEND PROPERTY HSALITE_THREADED "${pattern}")
endfunction()

# hsalite_unsanitized_tests(PATTERN REASON): these run under no sanitizer. All others run under
# AddressSanitizer and UndefinedBehaviorSanitizer.
function(hsalite_unsanitized_tests pattern reason)
  set_property(DIRECTORY APPEND PROPERTY HSALITE_UNSANITIZED "${pattern}")
  if(HSALITE_SANITIZER STREQUAL "address")
    message(NOTICE "No sanitizer runs the tests ${pattern}: ${reason}")
  endif()
endfunction()

# Those of the tests that have a mark of this kind, in this folder or above.
function(_hsalite_tests_marked result kind tests)
  set(marked)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR})
  while(folder)
    get_directory_property(patterns DIRECTORY ${folder} HSALITE_${kind})
    foreach(pattern IN LISTS patterns)
      set(matches "${tests}")
      list(FILTER matches INCLUDE REGEX "${pattern}")
      list(APPEND marked ${matches})
    endforeach()
    get_directory_property(folder DIRECTORY ${folder} PARENT_DIRECTORY)
  endwhile()
  set(${result} "${marked}" PARENT_SCOPE)
endfunction()

function(_hsalite_label_sanitized_tests)
  get_directory_property(tests TESTS)
  if(HSALITE_SANITIZER STREQUAL "thread")
    _hsalite_tests_marked(tests THREADED "${tests}")
  endif()
  _hsalite_tests_marked(unfit UNSANITIZED "${tests}")
  list(REMOVE_ITEM tests ${unfit})
  if(tests)
    set_property(TEST ${tests} APPEND PROPERTY LABELS sanitized)
  else()
    set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# For each new test: puts tests/support/sanitized before the command in the named variable, and has
# the folder's tests labelled once all of its marks are known.
function(_hsalite_prepare_for_sanitizer command)
  if(NOT HSALITE_SANITIZER)
    return()
  endif()
  list(POP_FRONT ${command} program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  cmake_path(SET wrapper NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tests/support/sanitized)
  set(${command} ${wrapper} ${HSALITE_SANITIZER} ${program} ${${command}} PARENT_SCOPE)

  cmake_language(DEFER CANCEL_CALL label)
  cmake_language(DEFER ID label CALL _hsalite_label_sanitized_tests)
endfunction()
