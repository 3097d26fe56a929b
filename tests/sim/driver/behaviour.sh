#!/usr/bin/env bash
# What a correct client gets from the driver and the packet processors. See behaviour.c.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

test_different_gpus_run_side_by_side_in_every_profile() {
	local profile gpus=(--gpu gfx900 --gpu gfx906 --gpu gfx942 --gpu gfx1100 --gpu gfx1102)
	for profile in --small-bar --no-pcie-atomics --linux={6.1,7.3} --chaos={1..5}; do
		works run_on_every_gpu "${gpus[@]}" "$profile"
	done
}

test_barrier_and_waits_for_all_and_barrier_or_for_one() {
	works barriers
}

test_only_some_firmware_knows_the_value_barrier() {
	works value_barrier --gpu gfx942
	expect_status 1 "$sim" --gpu gfx906 -- "$client" value_barrier
	expect_output 'queue error 0x100'
}

test_a_suspended_queue_stops_its_waves() {
	works suspension
}

test_a_bad_packet_reaches_the_save_areas_error_word() {
	works exception_routing
}

test_single_use_scratch_holds_the_queue_until_it_is_taken_back() {
	works single_use_scratch --gpu gfx906
}

test_scratch_is_reclaimed_asynchronously_if_both_sides_can() {
	works scratch_reclaimed_asynchronously --gpu gfx942
	works reclaim_needs_both_bits --gpu gfx942
	works reclaim_needs_both_bits --gpu gfx906
}

test_timestamps_come_from_the_gpus_clock() {
	works timestamps
}

test_sdma_fills_and_copies_a_window() {
	works fill_and_window_copy
}

test_a_buffer_outlives_its_cpu_mapping() {
	works buffer_outlives_its_cpu_mapping
}

test_an_svm_range_is_reached_and_a_hole_in_it_faults() {
	works svm_range
	expect_status 1 "$sim" -- "$client" svm_range wrong
	expect_output 'memory fault, not present'
}

test_five_full_cards_take_little_memory() {
	works sparse_vram --machine rx7900xtx-x5
}

test_chaos_leaves_junk_in_vram() {
	works junk_in_vram
	expect_equal "$output" zeros
	works junk_in_vram --chaos 1
	expect_equal "$output" junk
}

test_an_idle_gpu_sleeps() {
	works idle_gpu
}

test_destroying_an_event_fails_its_waiter() {
	works event_destroyed_under_a_waiter
}

test_a_signal_handler_interrupts_a_wait() {
	works signal_interrupts_a_wait
}

test_junk_arguments_are_refused_without_a_crash() {
	works hostile_arguments
}

test_the_log_tells_ioctls_doorbells_packets_and_signals() {
	works run_on_every_gpu
	expect_equal "$output" ''
	works run_on_every_gpu --log
	expect_output 'sim: ioctl CREATE_QUEUE gpu_id=' 'flags=GTT|COHERENT|EXECUTABLE|WRITABLE' \
		'queue 0: doorbell 0' 'packet 0: dispatch, barrier bit, acquire system' \
		'grid 1x1x1' 'falls to 0'
}

test_the_cores_options_reach_them() {
	works run_on_every_gpu --threads 1 --races --trace=0,0 --stats stats.json
	expect_output s_endpgm
	expect_equal "$(grep -c '^{.*}$' stats.json)" 1
	expect_status 125 "$sim" --max-instructions 1000 -- "$client" run_for_ever
	expect_output 'hsalite-sim: queue 0 on GPU 0: '
}

test_a_skipped_kernel_completes_and_stores_nothing() {
	works print_what_a_kernel_stores
	expect_equal "$output" 7
	works print_what_a_kernel_stores --skip-kernels
	expect_equal "$output" 0
}

test_the_module_parameter_tells_whether_cwsr_is_on() {
	local parameter=/sys/module/amdgpu/parameters/cwsr_enable
	expect_equal "$("$sim" -- cat $parameter)" 1
	expect_equal "$("$sim" --no-cwsr -- cat $parameter)" 0
}

test_without_cwsr_waves_run_to_their_end_and_are_not_saved() {
	works waves_drain_without_cwsr --no-cwsr
}

test_without_cwsr_the_programs_trap_handler_is_the_first_level() {
	local scenario=print_whether_a_handler_is_given_its_memory
	works $scenario --gpu gfx906
	expect_equal "$output" yes
	works $scenario --gpu gfx906 --no-cwsr
	expect_equal "$output" no
	expect_status 125 "$sim" --gpu gfx906 --no-cwsr -- "$client" $scenario wrong
	expect_output 'drop the low 8 bits'
}

test_large_pages_are_the_unit_of_every_mapping() {
	works large_pages --64k-pages
}

test_a_reset_stops_every_gpu_and_names_the_one_that_lost_its_memory() {
	works reset_of_the_second_gpu --gpu gfx906 --gpu gfx1102
}

test_a_hundred_thousand_buffers_can_live_at_once() {
	works a_hundred_thousand_buffers
}

test_a_rule_broken_by_a_child_fails_the_run() {
	# shellcheck disable=SC2016 # the inner shell expands it
	expect_status 125 "$sim" --chaos 77 -- sh -c '"$0" cached_signal wrong; exit 0' "$client"
	expect_output 'hsalite-sim: rule 13' '--chaos 77'
}

test_each_kernel_has_its_version() {
	works print_the_drivers_version
	expect_equal "$output" 1.17
	works print_the_drivers_version --linux 7.3
	expect_equal "$output" 1.23
}

test_linux_7_3_takes_larger_queue_buffers_and_reads_the_padding() {
	works larger_queue_buffers --linux 7.3
	expect_status 1 "$sim" -- "$client" larger_queue_buffers
	expect_output 'CREATE_QUEUE: Invalid argument'
	works junk_in_the_padding --linux 7.3
	expect_status 0 "$sim" -- "$client" junk_in_the_padding wrong
	expect_status 1 "$sim" --linux 7.3 -- "$client" junk_in_the_padding wrong
	expect_output 'CREATE_QUEUE: Invalid argument'
}

test_free_vram_counts_each_buffer_in_blocks_of_2_mib_but_allocation_does_not() {
	works free_vram_in_blocks
}

# deals ENGINES OPTION...
deals() {
	works queues_of_every_type --gpu gfx90a --log "${@:2}"
	expect_equal "$(sed -n 's/.* SDMA engine \([0-9]*\) .*/\1/p' <<<"$output" | xargs)" "$1"
}

test_an_sdma_queue_gets_the_lowest_number_that_no_process_holds() {
	deals '0 1 2 3 4 0'
	deals '1 0 2 3 4 1' --held-sdma 1
}

test_each_sdma_engine_has_its_own_few_queues() {
	works engines_run_out --gpu gfx900
	expect_status 1 "$sim" --gpu gfx900 --held-sdma 1 -- "$client" engines_run_out
	expect_output 'CREATE_QUEUE: Cannot allocate memory'
}

run_case "$@"
