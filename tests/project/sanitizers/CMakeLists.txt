# That a sanitizer build can fail.
if(NOT HSALITE_SANITIZER)
  return()
endif()

hsalite_test_program(sanitizers-bugs bugs.c LIBRARIES hsalite)
hsalite_shell_tests(reports reports.sh $<TARGET_FILE:sanitizers-bugs>)
hsalite_threaded_tests(.)
