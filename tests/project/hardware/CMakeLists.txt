# The ladder that scripts/test --hardware climbs first, and its tests, with the simulator as the card.

set(shared DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/steps.h)
set(buffered OPTIONS -mprintf-kind=buffered)
set(targets ${HSALITE_MAIN_TARGETS} ${HSALITE_HARDWARE_TARGET})
list(REMOVE_DUPLICATES targets)
hsalite_test_kernel(hardware-buffered kernels/steps.hip ${shared} TARGETS ${targets} ${buffered})
hsalite_test_kernel(hardware-hostcall kernels/steps.hip ${shared} TARGETS ${targets})
hsalite_test_kernel(hardware-broken kernels/steps.hip ${shared} TARGETS gfx1102 ${buffered} -DBROKEN)

hsalite_test_program(hardware-ladder ladder.c steps.c LIBRARIES hsalite)
add_dependencies(hardware-ladder kernel-hardware-buffered kernel-hardware-hostcall)

hsalite_shell_tests(ladder ladder.sh $<TARGET_FILE:hardware-ladder>)
hsalite_shell_tests(selection selection.sh)
hsalite_unsanitized_tests("^selection/" "they only configure the project")
