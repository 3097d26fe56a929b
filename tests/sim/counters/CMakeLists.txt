# hsalite-sim --counters: its figures against hand calculation, its table, and its page.

# TARGET/WAVE_SIZE
set(shapes gfx906/64 gfx1102/32 gfx1102/64)
if(HSALITE_TEST_LEVEL MATCHES "^(all|full)$")
  list(APPEND shapes gfx1201/32)
endif()
if(HSALITE_TEST_LEVEL STREQUAL "full")
  list(APPEND shapes gfx90a/64 gfx942/64 gfx1030/32 gfx1201/64)
endif()

set(python python3 -B)
foreach(shape IN LISTS shapes)
  string(REPLACE / ";" parts ${shape})
  list(POP_FRONT parts target lanes)
  list(APPEND targets_${lanes} ${target})
  hsalite_host_test(figures/${shape} COMMAND env HSALITE_TEST_TARGET=${target}
    HSALITE_TEST_WAVE=${lanes} ${python} ${CMAKE_CURRENT_SOURCE_DIR}/figures.py)
endforeach()
hsalite_test_kernel(counted-32 kernels.hip TARGETS ${targets_32} OPTIONS -g)
hsalite_test_kernel(counted-64 kernels.hip TARGETS ${targets_64} OPTIONS -g -mwavefrontsize64)

hsalite_test_program(counters-client client.c LIBRARIES hsalite)
foreach(report Table Html)
  string(TOLOWER ${report} name)
  hsalite_host_test(${name} COMMAND env HSALITE_TEST_CLIENT=$<TARGET_FILE:counters-client>
    ${python} ${CMAKE_CURRENT_SOURCE_DIR}/reports.py ${report})
endforeach()

hsalite_test_program(counters-rules rules.c ${PROJECT_SOURCE_DIR}/sim/counters/measure.c
  ${PROJECT_SOURCE_DIR}/sim/counters/operations.c LIBRARIES sim-isa)
hsalite_host_test(rules COMMAND $<TARGET_FILE:counters-rules>)

hsalite_unsanitized_tests(. "they are about the simulator")
