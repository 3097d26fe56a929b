# hsalite debug, driven by scripts and through a pseudo-terminal.

set(families gfx906 gfx942 gfx1030 gfx1102 gfx1151 gfx1201)
if(HSALITE_GFX950_LLVM)
  list(APPEND families gfx950)
endif()
set(targets ${HSALITE_TARGETS} ${families})
list(REMOVE_DUPLICATES targets)
hsalite_test_kernel(debugger kernels/debugged.hip TARGETS ${targets} OPTIONS -g)
hsalite_test_kernel(debugger-plain kernels/debugged.hip TARGETS gfx1102)

function(debugger_gpu_test case)
  hsalite_gpu_test(${case} ${ARGN} UNSAFE_ON_HARDWARE
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/on_gpu.sh ${case})
endfunction()

debugger_gpu_test(a_script_breaks_reads_changes_steps_and_watches TARGETS ${families})
debugger_gpu_test(each_wave_stops_until_the_breakpoint_is_deleted)
debugger_gpu_test(variables_and_lds_are_read_and_written)
debugger_gpu_test(each_lane_has_its_own_scratch)
debugger_gpu_test(a_trap_stops_at_its_line_and_then_fails_the_run)
debugger_gpu_test(a_memory_fault_stops_once_and_then_fails_the_run)
# Not the terminal's: ThreadSanitizer holds Ctrl-C back from a thread that waits in the driver.
hsalite_threaded_tests("^a_(script|trap|memory_fault)_")
hsalite_quick_tests("^a_script_" kernel-debugger)

hsalite_test_program(debugger-leaves-early leaves_early.c LIBRARIES hsalite)
foreach(name commands terminal)
  hsalite_shell_tests(${name} ${name}.sh)
endforeach()

# tests/hsa/clients builds the program.
if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(hip hip.sh ${PROJECT_BINARY_DIR}/tests/hsa/clients)
endif()
