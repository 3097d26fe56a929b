# What real programs ask of memory, locks, scratch, copies, queues and waits, in the standard API.
# Each test runs on hsalite and, unless it says why not, on AMD's runtime as the control.

set(hsalite_environment
  HSALITE_TEST_RUNTIME=hsalite LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib/hsalite)
set(rocr_environment HSALITE_TEST_RUNTIME=rocr LD_LIBRARY_PATH=${HSALITE_PEERS}/lib)

# The programs name the runtime by its SONAME. A RUNPATH yields to LD_LIBRARY_PATH, which picks one.
function(workload_program name)
  hsalite_test_program(${name} ${ARGN} LIBRARIES api-common test-support hsa-runtime64)
  target_link_options(${name} PRIVATE LINKER:--enable-new-dtags)
  add_dependencies(${name} api-kernels)
endfunction()

# The property test

# Two such GPUs with 256 MiB each, which are peers. The simulator supplies what is left out.
function(write_small_machine target version simds)
  foreach(node 1 2)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/small-${target}/nodes/${node})
    math(EXPR peer "3 - ${node}")
    file(WRITE ${folder}/properties "gfx_target_version ${version}\nsimd_count ${simds}\n")
    file(WRITE ${folder}/mem_banks/0/properties "size_in_bytes 0x10000000\n")
    file(WRITE ${folder}/p2p_links/0/properties
      "type 2\nnode_from ${node}\nnode_to ${peer}\nweight 40\nflags 3\n")
  endforeach()
endfunction()

write_small_machine(gfx906 90006 240)
write_small_machine(gfx1102 110002 64)
set(small_machine --machine ${CMAKE_CURRENT_BINARY_DIR}/small-<target>)

workload_program(workloads-property property/main.c property/model.c property/steps.c)

set(seeds 1)
if(HSALITE_TEST_LEVEL STREQUAL "full")
  set(seeds 1 2 3 4 5)
endif()
set(profiles)
foreach(seed IN LISTS seeds)
  hsalite_gpu_test(property/${seed}/hsalite COMMAND $<TARGET_FILE:workloads-property> ${seed}
    TARGETS gfx906 gfx1102 SIMULATOR ${small_machine} ${profiles}
    ENVIRONMENT ${hsalite_environment})
  set(profiles NO_PROFILES) # the first seed is enough for those
  # ROCr never takes scratch from an idle queue, so it is told to keep none.
  if(HSALITE_WITH_PEERS)
    hsalite_gpu_test(property/${seed}/rocr COMMAND $<TARGET_FILE:workloads-property> ${seed}
      TARGETS gfx906 gfx1102 SIMULATOR ${small_machine} NO_PROFILES
      ENVIRONMENT ${rocr_environment} HSA_SCRATCH_SINGLE_LIMIT=4096)
  endif()
endforeach()
hsalite_gpu_test(property/without-svm/hsalite COMMAND $<TARGET_FILE:workloads-property> 6
  TARGETS gfx906 SIMULATOR ${small_machine} --no-svm --vary early-poll --vary repeat-scratch
  NO_PROFILES ENVIRONMENT ${hsalite_environment})

# The workloads

set(sources allocation.c copies.c host_pages.c locks.c queues.c scratch.c settings.c waits.c)
workload_program(workloads main.c workload.c ${sources})

# workload(NAME [LOGGED] [NOT_ON_ROCR REASON] [ENVIRONMENT NAME=VALUE...]
#          [KEYWORD OF hsalite_gpu_test...])
#   LOGGED       the test reads the simulator's log
#   NOT_ON_ROCR  ROCr 6.3.3 fails the test, in this way
function(workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LOGGED;NO_PROFILES;UNSAFE_ON_HARDWARE" NOT_ON_ROCR
    "ENVIRONMENT;SIMULATOR;TARGETS;NOT_IN;NOT_ON")
  set_property(DIRECTORY APPEND PROPERTY DECLARED_WORKLOADS ${name})
  set(command $<TARGET_FILE:workloads> ${name})
  if(arg_LOGGED)
    list(PREPEND command bash ${CMAKE_CURRENT_SOURCE_DIR}/logged.sh)
    list(APPEND arg_SIMULATOR --log)
  endif()
  set(options COMMAND ${command} TARGETS ${arg_TARGETS} SIMULATOR ${arg_SIMULATOR})
  foreach(option NO_PROFILES UNSAFE_ON_HARDWARE)
    if(arg_${option})
      list(APPEND options ${option})
    endif()
  endforeach()

  hsalite_gpu_test(${name}/hsalite ${options} NOT_IN ${arg_NOT_IN} NOT_ON ${arg_NOT_ON}
    ENVIRONMENT ${hsalite_environment} ${arg_ENVIRONMENT})
  # The control is there to check the test, for which one GPU will do.
  if(HSALITE_WITH_PEERS AND NOT arg_NOT_ON_ROCR)
    if(NOT arg_TARGETS)
      list(APPEND options TARGETS gfx906)
    endif()
    hsalite_gpu_test(${name}/rocr ${options} NO_PROFILES
      ENVIRONMENT ${rocr_environment} ${arg_ENVIRONMENT})
  endif()
endfunction()

set(two_gpus SIMULATOR --gpu <target> --gpu <target>)
set(one_gpu TARGETS gfx1102 NO_PROFILES)

set(very_many ENVIRONMENT HSALITE_TEST_ALLOCATIONS=100000)
if(HSALITE_TEST_LEVEL STREQUAL "full")
  set(very_many ENVIRONMENT HSALITE_TEST_ALLOCATIONS=1000000)
endif()
workload(very_many_tiny_allocations_of_vram_work ${one_gpu} ${very_many})
workload(very_many_tiny_allocations_of_host_memory_work ${one_gpu} ${very_many}
  NOT_ON_ROCR "each takes a mapping")
workload(a_thousand_pages_take_under_ten_ioctls LOGGED NOT_IN chaos)
workload(a_thousand_pages_take_little_from_the_free_figure)
workload(vram_of_under_two_mib_is_used_again_without_the_driver LOGGED ${one_gpu})
workload(freed_vram_goes_back_to_the_driver_but_for_one_block LOGGED ${one_gpu})
workload(pointer_info_tells_small_neighbours_apart)
workload(narrowing_or_freeing_one_allocation_leaves_its_neighbours_access
  ${two_gpus} NOT_IN small-bar)
workload(a_freed_host_buffers_contents_never_reach_the_next)
workload(a_freed_host_buffers_protection_never_reaches_the_next)
workload(a_large_allocation_gets_the_vram_of_small_freed_ones)
workload(a_queue_gets_the_vram_of_small_freed_allocations)
workload(scratch_gets_the_vram_of_small_freed_allocations)

workload(a_lock_gives_the_hosts_own_address)
workload(a_read_only_mapping_locks_and_uploads)
workload(overlapping_locks_end_in_any_order)
workload(a_lock_outlasts_a_blocking_copy_of_its_pages ${one_gpu})
workload(a_lock_costs_the_same_among_ten_times_as_many ${one_gpu})
workload(without_svm_a_lock_still_reaches_the_hosts_pages SIMULATOR --no-svm)
workload(without_svm_a_read_only_mapping_still_uploads ${one_gpu} SIMULATOR --no-svm
  NOT_ON_ROCR "it fails to lock the pages")
workload(without_svm_overlapping_locks_end_in_any_order ${one_gpu} SIMULATOR --no-svm)

workload(large_scratch_is_given_back_after_its_dispatch NOT_ON gfx1036) # on 2 CUs it is small
workload(small_scratch_is_kept_for_the_next_dispatch LOGGED TARGETS gfx906 gfx1102)
workload(tight_scratch_is_sized_by_the_dispatch)
workload(replaced_scratch_is_freed TARGETS gfx906 gfx1102)
workload(a_repeated_request_for_scratch_is_served LOGGED SIMULATOR --vary repeat-scratch)
workload(an_allocation_gets_the_large_scratch_of_idle_queues)
workload(an_allocation_gets_the_small_scratch_of_idle_queues
  NOT_ON_ROCR "its queues keep small scratch")
workload(a_dispatch_gets_the_scratch_of_an_idle_queue TARGETS gfx906 gfx1102)
workload(a_queue_that_waits_at_a_barrier_survives_a_lack_of_vram)

workload(a_copy_waits_though_the_engines_poll_ends_early
  TARGETS gfx906 SIMULATOR --vary early-poll
  NOT_ON_ROCR "it trusts the poll")
workload(an_sdma_queue_is_made_when_its_direction_is_first_used LOGGED)
workload(a_waiting_copy_holds_up_none_in_its_own_direction
  NOT_ON_ROCR "an engine works in order")
workload(a_waiting_copy_within_a_gpu_holds_up_no_other_there
  NOT_ON_ROCR "an engine works in order")
workload(a_waiting_copy_holds_up_none_in_another_direction
  NOT_ON_ROCR "some directions share an engine")
workload(a_waiting_copy_holds_up_none_on_another_gpu ${two_gpus})
workload(a_copy_can_wait_for_a_later_one_on_another_engine)
workload(a_copy_can_wait_for_a_later_one_on_the_same_engine
  NOT_ON_ROCR "an engine works in order")
workload(waiting_copies_hold_up_no_pageable_copy_fill_or_load NO_PROFILES)
workload(a_chain_of_copies_within_a_gpu_needs_no_host_thread NO_PROFILES)
workload(pageable_copies_of_awkward_sizes_arrive_whole ${one_gpu})
workload(a_failed_copy_writes_no_bytes_of_an_earlier_one UNSAFE_ON_HARDWARE
  NOT_ON_ROCR "the copy never returns")
workload(a_pending_copy_keeps_signals_that_the_program_destroys
  NOT_ON_ROCR "the second copy never ends")
# The level plain builds no kernel for these GPUs, and these tests need none.
workload(gfx90a_downloads_on_the_right_engine_beside_another_process
  LOGGED TARGETS gfx90a SIMULATOR --held-sdma 1 NO_PROFILES)
workload(gfx90a_downloads_on_the_right_engine_before_any_upload
  LOGGED TARGETS gfx90a NO_PROFILES)
workload(peers_in_a_hive_copy_on_engines_that_may
  TARGETS gfx906 gfx908 gfx90a gfx942 ${two_gpus} --hive NO_PROFILES)

workload(a_program_that_takes_every_queue_still_loads_fills_and_copies ${one_gpu})
workload(a_queue_size_below_the_least_is_raised
  NOT_ON_ROCR "it refuses the size")

workload(sleepers_stay_asleep_while_the_host_changes_other_signals ${one_gpu})
workload(sleepers_stay_asleep_while_a_gpu_changes_other_signals ${one_gpu})
workload(every_sleep_passes_an_event_age LOGGED ${one_gpu}
  NOT_ON_ROCR "some of its sleeps pass none")
workload(a_posix_signals_handler_may_change_the_signal_that_its_thread_waits_for ${one_gpu})
workload(a_signal_that_is_destroyed_under_a_wait_harms_no_later_one ${one_gpu}
  NOT_ON_ROCR "nothing promises that it survives this")
workload(a_cancelled_waiter_harms_no_other ${one_gpu})
workload(without_event_ages_a_cancelled_waiter_harms_no_other ${one_gpu} SIMULATOR --linux 6.1)
workload(a_gpu_only_signal_raises_no_interrupt LOGGED NO_PROFILES)
workload(a_signal_that_only_gpus_consume_raises_no_interrupt LOGGED NO_PROFILES)
workload(a_child_of_a_handler_can_be_ended_by_a_signal ${one_gpu})
workload(a_handler_costs_the_same_among_ten_times_as_many_that_fire_together ${one_gpu})
workload(a_handler_costs_the_same_among_ten_times_as_many_that_fire_in_turn ${one_gpu}
  NOT_ON_ROCR "it looks at every handler for each")

workload(a_fork_evicts_no_queue_and_the_child_reads_host_pools LOGGED
  NOT_ON_ROCR "the child lacks small buffers")
workload(numa_balancing_evicts_no_queue LOGGED
  NOT_ON_ROCR "its user memory has no policy")

workload(the_scratch_limit_decides_what_a_queue_keeps TARGETS gfx906 gfx1102 NO_PROFILES
  NOT_ON_ROCR "it lacks the attributes")
workload(the_uncached_flag_reaches_the_driver LOGGED ${one_gpu} NOT_ON_ROCR "it lacks the flag")
workload(a_refused_attribute_is_told_of_once_by_its_number LOGGED ${one_gpu}
  NOT_ON_ROCR "it says nothing")
workload(logging_begins_with_a_flag_and_goes_to_the_programs_file ${one_gpu}
  NOT_ON_ROCR "it logs no allocation")

# A workload without a line above would never run.
get_directory_property(declared DECLARED_WORKLOADS)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(STRINGS ${source} defined REGEX "^WORKLOAD\\(")
  list(TRANSFORM defined REPLACE "^WORKLOAD\\((.*)\\)$" "\\1")
  list(REMOVE_ITEM defined ${declared})
  if(defined)
    message(FATAL_ERROR "${source} has workloads that CMakeLists.txt lacks: ${defined}")
  endif()
endforeach()

# The programs of hsa/api, on machines that no profile has

# api_run(NAME PROGRAM TARGET OPTION...)
function(api_run name program target)
  hsalite_gpu_test(api-${program}/${name} COMMAND $<TARGET_FILE:api-${program}>
    TARGETS ${target} SIMULATOR ${ARGN} NO_PROFILES ENVIRONMENT ${hsalite_environment})
endfunction()

api_run(linux-7.3 amd gfx1102 --linux 7.3)
api_run(linux-7.3 two-gpus gfx906 --linux 7.3 --gpu <target> --gpu <target>)
api_run(no-svm amd gfx1102 --no-svm)
api_run(early-poll amd gfx906 --vary early-poll)
api_run(repeat-scratch standard gfx1102 --vary repeat-scratch)
if(gfx90a IN_LIST HSALITE_TARGETS)
  api_run(held-sdma amd gfx90a --held-sdma 1)
  api_run(hive two-gpus gfx90a --hive --gpu <target> --gpu <target>)
endif()

hsalite_threaded_tests("^(property/|a_waiting_copy_|a_pending_copy_|sleepers_|a_dispatch_gets_)")
hsalite_unsanitized_tests("_costs_the_same_|^very_many_" "it measures costs, or is slow")
hsalite_unsanitized_tests("^api-" "hsa/api runs the same programs")
