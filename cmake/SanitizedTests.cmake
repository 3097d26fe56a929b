# Which tests run in a build with HSALITE_SANITIZER. They get the label "sanitized", and a suite
# that has none is not built there.
#
# A mark may stand anywhere in a suite's CMakeLists.txt. Testing.cmake says what a PATTERN is.

# hsalite_threaded_tests(PATTERN): these tests also run under ThreadSanitizer.
function(hsalite_threaded_tests pattern)
  set_property(DIRECTORY APPEND PROPERTY HSALITE_THREADED "${pattern}")
endfunction()

# hsalite_unsanitized_tests(PATTERN REASON): these run under no sanitizer. All others run under
# AddressSanitizer and UndefinedBehaviorSanitizer.
function(hsalite_unsanitized_tests pattern reason)
  set_property(DIRECTORY APPEND PROPERTY HSALITE_UNSANITIZED "${pattern}")
  if(HSALITE_SANITIZER STREQUAL "address")
    _hsalite_suite_prefix(prefix)
    message(NOTICE "No sanitizer runs the tests in ${prefix} that match '${pattern}': ${reason}")
  endif()
endfunction()

function(_hsalite_label_sanitized_tests)
  get_directory_property(tests TESTS)
  if(HSALITE_SANITIZER STREQUAL "thread")
    get_directory_property(patterns HSALITE_THREADED)
    _hsalite_tests_matching(tests "${patterns}")
  endif()
  get_directory_property(patterns HSALITE_UNSANITIZED)
  _hsalite_tests_matching(unfit "${patterns}")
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
