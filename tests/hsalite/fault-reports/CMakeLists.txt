# Fault reports, through `hsalite run` and through the standard API.

set(targets gfx906 gfx942 gfx1102)
if(HSALITE_TEST_LEVEL STREQUAL "all")
  list(APPEND targets gfx1030 gfx1201)
elseif(HSALITE_TEST_LEVEL MATCHES "^(full|hardware)$")
  set(targets ${HSALITE_TARGETS})
endif()

hsalite_test_kernel(faults-plain kernels/failing.hip TARGETS ${targets} OPTIONS -DNDEBUG)
hsalite_test_kernel(faults-lines kernels/failing.hip TARGETS ${targets} OPTIONS -g)
hsalite_test_kernel(faults-lines-O0 kernels/failing.hip TARGETS ${targets} OPTIONS -g -O0 -DNDEBUG)
hsalite_test_program(faults-client client.c LIBRARIES test-support hsalite)

# One test for each line of the file that matches, named by the pattern's group.
function(faults_tests group file pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} cases REGEX "${pattern}")
  list(TRANSFORM cases REPLACE "${pattern}" "\\1")
  foreach(case IN LISTS cases)
    hsalite_gpu_test(${group}/${case} COMMAND ${ARGN} ${case}
      TARGETS ${targets} UNSAFE_ON_HARDWARE)
  endforeach()
endfunction()

faults_tests(run run.sh "^test_([a-z0-9_]+).*" bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)
faults_tests(client client.c "^static void (an?_[a-z0-9_]+).*" $<TARGET_FILE:faults-client>)
if(NOT HSALITE_TEST_LEVEL STREQUAL "hardware")
  hsalite_shell_tests(drivers drivers.sh)
endif()
hsalite_threaded_tests("^client/")
hsalite_quick_tests("^client/"
  faults-client kernel-faults-plain kernel-faults-lines kernel-faults-lines-O0)
