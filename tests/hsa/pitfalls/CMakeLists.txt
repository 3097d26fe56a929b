# Situations in which users of AMD's runtime have met faults.

set(targets ${HSALITE_TARGETS} gfx942)
list(REMOVE_DUPLICATES targets)
hsalite_test_kernel(situations kernels/situations.c TARGETS ${targets} OPTIONS -nogpulib)

set(suffix_on +)
set(suffix_off -)
foreach(sramecc any on off)
  foreach(xnack any on off)
    set(gpu gfx90a)
    foreach(feature sramecc xnack)
      if(NOT ${feature} STREQUAL "any")
        string(APPEND gpu :${feature}${suffix_${${feature}}})
      endif()
    endforeach()
    set(name situations-sramecc-${sramecc}-xnack-${xnack})
    hsalite_test_kernel(${name} kernels/store.c TARGETS gfx90a OPTIONS -nogpulib --gpu ${gpu})
    add_dependencies(kernel-situations kernel-${name})
  endforeach()
endforeach()

add_library(situations-main OBJECT main.c)
add_library(situations-work OBJECT work.c)
target_link_libraries(situations-main PUBLIC test-support)
target_link_libraries(situations-work PUBLIC test-support)
add_dependencies(situations-work kernel-situations hsalite-sim hsalite-command)

# This one names the runtime by its SONAME. A RUNPATH yields to LD_LIBRARY_PATH, which picks one.
hsalite_test_program(situations-standard exit.c machine.c
  LIBRARIES situations-main situations-work hsa-runtime64)
target_link_options(situations-standard PRIVATE LINKER:--enable-new-dtags)
hsalite_test_program(situations-client failures.c fork.c idle.c
  LIBRARIES situations-main situations-work hsalite)

add_library(situations-plugin MODULE plugin.c)
target_link_libraries(situations-plugin PRIVATE situations-work test-support hsa-runtime64)
set_target_properties(situations-plugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
hsalite_test_program(situations-reload reload.c LIBRARIES situations-main ${CMAKE_DL_LIBS})
add_dependencies(situations-reload situations-plugin)

# situation(NAME [KEYWORD OF hsalite_gpu_test...])
function(situation name)
  hsalite_gpu_test(${name} ${ARGN}
    COMMAND $<TARGET_FILE:situations-client> ${name})
endfunction()

situation(a_handler_on_a_signal_without_an_event_sleeps_and_fires)
situation(a_wait_on_the_last_of_10000_signals_sleeps)
situation(a_forked_child_reads_pinned_buffers_and_harms_nothing)
situation(closed_standard_descriptors_stay_free NO_PROFILES)
situation(a_trap_is_blamed_on_its_own_queue UNSAFE_ON_HARDWARE)
situation(a_wild_store_is_blamed_on_its_wave_or_on_every_busy_queue UNSAFE_ON_HARDWARE)

set(name fifty_rounds_of_dlopen_work_and_nothing_piles_up)
hsalite_gpu_test(${name}
  COMMAND $<TARGET_FILE:situations-reload> ${name} $<TARGET_FILE:situations-plugin>)

set(runtimes ${PROJECT_BINARY_DIR}/lib/hsalite)
if(HSALITE_WITH_PEERS AND NOT HSALITE_SANITIZER)
  list(APPEND runtimes ${HSALITE_PEERS}/lib)
endif()
hsalite_shell_tests(process situations.sh
  $<TARGET_FILE:situations-standard> $<TARGET_FILE:situations-client> ${runtimes})

hsalite_threaded_tests("^(a_handler_on_|a_wait_on_|a_trap_is_|a_wild_store_)")
hsalite_threaded_tests("^process/without_saved_waves_")
hsalite_unsanitized_tests("^process/.*_of_64_kib$" "a sanitizer needs the real page size")
