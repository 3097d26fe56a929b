# Races and divergent barriers, in kernels alone. tests/sim/planted has whole programs.

set(targets ${HSALITE_TARGETS})
if(HSALITE_TEST_LEVEL STREQUAL "all")
  set(targets ${HSALITE_MAIN_TARGETS} gfx942 gfx1201)
endif()

hsalite_test_kernel(races kernels.hip TARGETS ${targets} OPTIONS -g)
foreach(target IN LISTS targets)
  hsalite_shell_tests(${target} kernels.sh ${target})
endforeach()
foreach(target IN LISTS HSALITE_MAIN_TARGETS)
  hsalite_host_test(random/${target} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random_accesses.py
    ${target} $<IF:$<STREQUAL:${HSALITE_TEST_LEVEL},full>,1000,40>)
endforeach()

hsalite_unsanitized_tests(. "they are about the simulator")
