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
foreach(name commands source_commands terminal)
  hsalite_shell_tests(${name} ${name}.sh)
endforeach()

# tests/hsa/clients builds the program.
if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(hip hip.sh ${PROJECT_BINARY_DIR}/tests/hsa/clients)
endif()

# At the level of the source. The host runs the same file for the expected values.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/by_source.sh)
set(weigh ${CMAKE_CURRENT_SOURCE_DIR}/kernels/weigh_main.hip)
set(on_host ${PROJECT_BINARY_DIR}/tests/weigh-on-host)
add_custom_command(OUTPUT ${on_host} VERBATIM DEPENDS ${weigh} kernels/weigh.hip kernels/on_host.h
  COMMAND c++ -pthread -x c++ ${weigh} -o ${on_host})
add_custom_target(debugger-weigh-on-host ALL DEPENDS ${on_host})

set(source_families gfx906 gfx942 gfx1102 gfx1201)
set(session a_session_shows_what_the_host_computes)
set(core a_core_file_shows_the_line_and_the_variables_of_a_failed_assert)
set(finding a_finding_stops_its_wave_once_and_the_run_goes_on)

# source_tests(SUFFIX OPTION...): the options are those of hsalite-cc.
function(source_tests suffix)
  foreach(name weigh mistakes)
    hsalite_test_kernel(${name}${suffix} kernels/${name}.hip TARGETS ${source_families}
      OPTIONS -O0 -g ${ARGN})
  endforeach()
  hsalite_gpu_test(${session}${suffix} TARGETS ${source_families} NOT_IN linux-6.1
    UNSAFE_ON_HARDWARE COMMAND bash ${script} ${session} weigh${suffix})
  hsalite_gpu_test(${core}${suffix} TARGETS ${source_families} NO_PROFILES SIMULATOR_ONLY
    COMMAND bash ${script} ${core} mistakes${suffix})
endfunction()

source_tests("")
if(HSALITE_GFX950_LLVM AND NOT HSALITE_GFX950_LLVM STREQUAL HSALITE_LLVM)
  source_tests(-later-clang --clang ${HSALITE_GFX950_LLVM}/clang)
endif()
foreach(target IN LISTS source_families)
  hsalite_host_test(${finding}/${target} COMMAND bash ${script} ${finding} mistakes ${target})
endforeach()

if(HSALITE_WITH_PEERS)
  list(TRANSFORM source_families PREPEND --gpu= OUTPUT_VARIABLE gpus)
  add_custom_command(OUTPUT weigh VERBATIM DEPENDS ${weigh} kernels/weigh.hip
    COMMAND ${HSALITE_BIN}/hsalite-cc --program --hip ${HSALITE_PEERS} ${gpus} -O0 -g ${weigh}
      -o weigh)
  add_custom_target(debugger-weigh ALL DEPENDS weigh)
  add_dependencies(debugger-weigh hsa-runtime64)
  hsalite_gpu_test(hip/${session} TARGETS ${source_families} NO_PROFILES UNSAFE_ON_HARDWARE
    COMMAND bash ${script} ${session} ${CMAKE_CURRENT_BINARY_DIR}/weigh)
  # The debugger's own traps must not look like a mistake of the program's.
  hsalite_gpu_test(hip/${session}/checked TARGETS gfx1102 NO_PROFILES SIMULATOR --check
    COMMAND bash ${script} ${session} ${CMAKE_CURRENT_BINARY_DIR}/weigh)
  hsalite_unsanitized_tests("^hip/a_session" "they run HIP")
endif()
