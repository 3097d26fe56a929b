#!/usr/bin/env bash
# Every rule of docs/internals/simulator.md: a client that breaks it is caught, and its correct twin
# is not.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

# punished SCENARIO TEXT [OPTION...]: the mistake comes back to the client, which prints TEXT.
punished() {
	works "$1" "${@:3}"
	expect_status 1 "$sim" --log "${@:3}" -- "$client" "$1" wrong
	expect_output "client: $2"
	expect_no_output hsalite-sim:
}

# reported RULE SCENARIO TEXT [OPTION...]: likewise, and the log names the rule.
reported() {
	punished "${@:2}"
	expect_output "sim: rule $1 (" 'On real hardware'
}

# broken RULE SCENARIO TEXT [OPTION...]: the simulator ends the run, and its report has TEXT.
broken() {
	works "$2" "${@:4}"
	expect_status 125 "$sim" "${@:4}" -- "$client" "$2" wrong
	expect_output "hsalite-sim: rule $1 (" "$3" 'On real hardware'
}

gfx9=(--gpu gfx906)
two=(--gpu gfx1102 --gpu gfx1102)
hasty=(--patience 1000)

test_a_rule_is_waived_by_the_name_in_its_report() {
	local mistake=(-- "$client" cached_signal wrong)
	broken 13 cached_signal 'give hsalite-sim --waive coherence.' --waive doorbell
	expect_status 0 "$sim" --log --waive coherence "${mistake[@]}"
	expect_output 'sim: rule 13 (' 'The rule is waived.'
	expect_no_output hsalite-sim:
	broken 29 packet_across_the_end 'The rule is waived, but nothing can follow' --waive sdma
}

test_01_an_ordinary_host_pointer_faults() {
	reported 1 host_pointer 'memory fault, not present, on GPU 0'
	expect_output 'queue 0 on GPU 0 writes 0x'
}

test_02_a_signal_mapped_on_another_gpu_faults() {
	reported 2 signal_of_another_gpu 'memory fault, not present, on GPU 1' "${two[@]}"
}

test_03_stores_need_writable_and_fetches_executable() {
	reported 3 read_only_result 'memory fault, read-only, on'
	reported 3 code_not_executable 'memory fault on' "${gfx9[@]}"
	reported 3 ring_not_executable 'memory fault on'
}

test_04_queue_buffers_from_a_pool_are_refused() {
	reported 4 ring_from_a_pool 'CREATE_QUEUE: Invalid argument'
	reported 4 pointers_in_a_large_buffer 'CREATE_QUEUE: Invalid argument' "${gfx9[@]}"
	# Linux 6.1 does not look.
	expect_status 0 "$sim" --linux 6.1 -- "$client" ring_from_a_pool wrong
}

test_05_the_save_area_has_the_kernels_size_and_is_written() {
	local target
	for target in gfx900 gfx906 gfx942 gfx1100 gfx1102; do
		reported 5 no_debugger_memory 'CREATE_QUEUE: Invalid argument' --gpu $target
	done
	reported 5 short_save_area 'CREATE_QUEUE: Invalid argument'
	reported 5 control_stack_beyond_its_cap 'CREATE_QUEUE: Invalid argument' --gpu gfx1030
	broken 5 short_save_area 'needs 0xaa4000' --linux 6.1
	punished data_in_the_save_area 'that the word is kept' --vary junk
}

test_06_mes_wants_its_own_gtt_for_the_write_pointer() {
	reported 6 write_pointer_in_user_memory 'CREATE_QUEUE: Operation not permitted'
	reported 6 write_pointer_of_another_gpu 'CREATE_QUEUE: Invalid argument' "${two[@]}"
	expect_status 0 "$sim" "${gfx9[@]}" -- "$client" write_pointer_in_user_memory wrong
	reported 6 write_pointer_in_user_memory 'CREATE_QUEUE: Operation not permitted' --gpu gfx1201
	expect_status 0 "$sim" --gpu gfx1030 -- "$client" write_pointer_in_user_memory wrong
}

test_07_a_ring_is_mapped_once_and_sized_in_bytes() {
	reported 7 doubly_mapped_ring 'CREATE_QUEUE: Invalid argument'
	broken 7 ring_size_in_packets 'queue 0 has 64 packets'
}

test_08_a_zeroed_slot_is_fetched_early() {
	reported 8 zeroed_ring 'queue error 0x100' --vary early-fetch
	expect_output 'queue 0, packet 0: its header is zero'
}

test_09_a_missing_or_wrong_doorbell_is_caught() {
	broken 9 no_doorbell 'covers packet 0' "${hasty[@]}"
	broken 9 doorbell_past_the_packet 'rung with 64 at a write index of 1'
	broken 9 wrapped_doorbell 'covers packet 64' "${hasty[@]}"
	broken 9 doorbell_by_queue_id 'but doorbell 0 was rung' "${hasty[@]}"
	reported 9 one_page_of_doorbells 'mmap: Invalid argument'
}

test_10_unset_queue_fields_are_caught() {
	broken 10 no_way_to_the_fields read_dispatch_id_field_base_byte_offset
	broken 10 no_apertures private_segment_aperture_base_hi
}

test_11_the_read_index_passes_a_running_kernel() {
	reported 11 read_index_as_completion 'the result is 0, not 7'
}

test_12_dispatches_without_the_barrier_bit_overtake() {
	reported 12 no_barrier_bit 'the last value is 1, not 2' --vary reorder
}

test_13_cached_memory_needs_fences_and_holds_no_signal() {
	reported 13 agent_scope_release 'the result is 0, not 7' --vary write-back
	punished no_acquire 'the sum is 102, not 201' --vary write-back
	broken 13 cached_signal 'lacks the COHERENT flag'
}

test_13_the_newest_gpus_cache_coherent_memory_too() {
	local target scenario
	for target in gfx950 mi300a gfx1201; do
		broken 13 signal_that_is_only_coherent 'lacks the UNCACHED flag' --gpu $target
	done
	for target in mi300a gfx1201; do
		local options=(--gpu "$target" --vary write-back)
		reported 13 agent_scope_release_of_coherent_memory 'the sum is 100, not 101' "${options[@]}"
		punished kernel_without_an_acquire 'the answer is 1, not 43' "${options[@]}"
		punished kernel_without_a_release 'the answer is 0, not 43' "${options[@]}"
	done
	scenario=agent_scope_acquire_of_coherent_memory
	punished $scenario 'the sum is 102, not 201' --gpu gfx1201 --vary write-back
	expect_status 0 "$sim" --gpu mi300a --vary write-back -- "$client" $scenario wrong
	for scenario in signal_that_is_only_coherent kernel_without_a_release $scenario; do
		expect_status 0 "$sim" --gpu gfx1151 --vary write-back -- "$client" "$scenario" wrong
	done
}

test_14_new_code_needs_its_familys_flush() {
	broken 14 no_code_flush 'queue 0, packet 1: the code at 0x' "${gfx9[@]}"
	broken 14 no_code_flush 'no ACQUIRE_MEM followed'
	broken 14 code_flush_of_gfx9 'has 7 dwords, and gfx1102 takes 8'
	broken 14 code_flush_of_gfx9 'has 7 dwords, and gfx1030 takes 8' --gpu gfx1030
	broken 14 no_code_flush 'no ACQUIRE_MEM followed' --gpu gfx1201
}

test_15_a_small_bar_keeps_the_cpu_out_of_vram() {
	reported 15 public_vram 'ALLOC_MEMORY_OF_GPU: Invalid argument' --small-bar
	broken 15 private_vram_for_the_cpu "GPU 0's VRAM are mapped" --small-bar
}

test_16_code_written_to_vram_needs_an_hdp_flush() {
	broken 16 code_in_vram 'queue 0, packet 0: the CPU wrote the kernel at 0x'
	broken 16 code_in_vram_read_back 'neither an HDP flush nor an ACQUIRE_MEM'
	# An APU's carve-out lies behind no HDP.
	expect_status 0 "$sim" --gpu gfx1103 --linux 6.1 -- "$client" code_in_vram wrong
}

test_17_a_buffer_is_mapped_through_the_acquired_file() {
	reported 17 buffer_through_kfd 'mmap: No such device'
	reported 17 buffer_through_a_second_file 'mmap: Permission denied'
}

test_18_teardown_out_of_order_is_refused() {
	reported 18 free_while_mapped 'FREE_MEMORY_OF_GPU: Device or resource busy'
	reported 18 unmap_under_a_queue 'UNMAP_MEMORY_FROM_GPU: Device or resource busy'
	reported 18 overlapping_addresses 'MAP_MEMORY_TO_GPU: Invalid argument'
}

test_19_calls_are_interrupted_and_resume_at_n_success() {
	reported 19 interrupted_map 'MAP_MEMORY_TO_GPU: Interrupted' --vary eintr "${two[@]}"
	reported 19 stale_progress 'memory fault'
}

test_20_driver_state_cannot_be_set_up_twice() {
	reported 20 second_render_node 'ACQUIRE_VM: Device or resource busy'
	reported 20 second_event_page 'CREATE_EVENT: Invalid argument'
	reported 20 freed_event_page 'FREE_MEMORY_OF_GPU: Operation not permitted'
}

test_21_a_child_starts_anew_and_unmapped_user_memory_faults() {
	export TSAN_OPTIONS=${TSAN_OPTIONS:-}:die_after_fork=0 # the child starts threads
	reported 21 parents_state 'ALLOC_MEMORY_OF_GPU: Bad file descriptor'
	reported 21 parents_render_node 'ACQUIRE_VM: Invalid argument'
	reported 21 vanished_user_memory 'memory fault, not present'
}

test_22_setup_comes_before_queues_and_depends_on_the_version() {
	reported 22 runtime_enabled_late 'RUNTIME_ENABLE: File exists'
	reported 22 xnack_set_late 'SET_XNACK_MODE: Device or resource busy'
	reported 22 new_kernel_assumed 'RUNTIME_ENABLE: Invalid argument' --linux 6.1
	punished event_age_assumed 'the second wait is 1' --linux 6.1
}

test_23_wakeups_are_lost_and_come_without_cause() {
	punished second_waiter 'the second wait is 1'
	reported 23 interrupt_without_the_mailbox 'the wait is 1'
	reported 23 wakeup_as_completion 'a wake-up came with no packet' --vary wakeups
}

test_24_events_run_out_and_a_timeout_returns_0() {
	reported 24 an_event_for_every_signal 'CREATE_EVENT: No space left'
	reported 24 timeout_as_success 'the result of a call that returned 0 is 1'
}

test_25_scratch_must_come_in_the_familys_encoding_and_be_mapped() {
	broken 25 nobody_gives_scratch 'code 0x400 on queue_inactive_signal' "${hasty[@]}"
	broken 25 scratch_of_gfx11 'where gfx906 wants' "${gfx9[@]}"
	broken 25 scratch_of_gfx11 'where gfx1030 wants' --gpu gfx1030
	local target
	for target in gfx906 gfx942 gfx1030 gfx1102 gfx1201; do
		broken 25 scratch_not_all_mapped 'is not mapped and writable' --gpu $target
	done
}

test_26_the_read_index_lags_behind_the_packet_that_needs_scratch() {
	broken 26 scratch_packet_at_the_read_index 'packet 1: a wave needs' --vary stale-index
}

test_27_faults_arrive_only_through_events() {
	broken 27 fault_without_an_event 'no memory event is there to tell'
	broken 27 bad_packet_without_a_listener 'packet 0: its kernel object is null'
	punished trap_without_a_handler 'the store after the trap is 7' "${gfx9[@]}"
	punished trap_without_a_handler 'the store after the trap is 7'
}

test_28_atomics_on_host_memory_need_pcie_atomics() {
	broken 28 atomics_from_the_reverse_link 'an atomic packet aims at 0x' --no-pcie-atomics
	broken 28 shader_atomic_on_the_host 'makes an atomic access to 0x' --no-pcie-atomics
	reported 28 signal_shared_with_the_host 'that no update was lost' \
		--no-pcie-atomics --vary wakeups
	local scenario
	for scenario in atomics_from_the_reverse_link shader_atomic_on_the_host \
		signal_shared_with_the_host; do
		expect_status 0 "$sim" --vary wakeups -- "$client" $scenario wrong
	done
}

test_29_sdma_packets_fit_their_fields_and_their_ring() {
	broken 29 long_copy 'does not fit the 22 bits' "${gfx9[@]}"
	expect_status 0 "$sim" -- "$client" long_copy wrong
	broken 29 packet_across_the_end 'byte 4088: a fence packet of 16 bytes runs past the end'
	broken 29 short_submission 'gfx900 needs 256' --gpu gfx900
	broken 29 cache_control_everywhere 'gfx906 has no cache-control packet' "${gfx9[@]}"
	works cache_control_everywhere
	broken 29 long_copy 'does not fit the 22 bits' --gpu gfx90c
	punished window_in_another_familys_fields 'that the window is copied' --gpu gfx1201
	punished window_in_another_familys_fields 'that the window is copied' --gpu gfx1151
}

test_30_ids_are_hashes_nodes_are_hidden_and_ticks_are_not_nanoseconds() {
	reported 30 index_as_gpu_id 'ALLOC_MEMORY_OF_GPU: Invalid argument'
	punished hidden_node 'properties: Operation not permitted' "${two[@]}" --deny gpu0
	punished ticks_as_nanoseconds "the GPU's clock runs at 0.1 times"
}

test_31_sdma0_of_gfx90a_takes_no_copy_out_of_the_gpu() {
	local scenario=engines_by_order_of_creation
	broken 31 $scenario 'engine 0 of GPU 0 copies from the VRAM' --gpu gfx90a --held-sdma 1
	expect_status 0 "$sim" --gpu gfx90a -- "$client" $scenario wrong
	expect_status 0 "$sim" --gpu gfx908 --held-sdma 1 -- "$client" $scenario wrong
	expect_status 0 "$sim" --gpu gfx90a --held-sdma 1 --linux 6.1 -- "$client" $scenario wrong
}

test_32_copies_within_a_hive_take_an_xgmi_engine_if_there_is_one() {
	local scenario=peer_copy_on_a_host_engine
	broken 32 $scenario 'copies from GPU 0 to GPU 1' --gpu=gfx942{,} --hive
	expect_status 0 "$sim" --gpu=gfx942{,} -- "$client" $scenario wrong
	expect_status 0 "$sim" --gpu=gfx906{,} --hive -- "$client" $scenario wrong
}

test_33_an_sdma_poll_ends_early_on_older_gfx9() {
	local scenario=dependency_left_to_a_poll target
	for target in gfx900 gfx906 gfx908 gfx90c; do
		reported 33 $scenario 'the signal of waiting work is 0' \
			--gpu $target --vary early-poll
	done
	expect_status 0 "$sim" --gpu gfx90a --vary early-poll -- "$client" $scenario wrong
	expect_status 0 "$sim" "${gfx9[@]}" --chaos 1 -- "$client" $scenario wrong
}

test_34_a_request_for_scratch_comes_twice() {
	reported 34 one_request_expected 'scratch is asked for twice' --vary repeat-scratch
}

test_35_scratch_is_freed_only_when_the_firmware_has_let_go_of_it() {
	local scenario
	for scenario in scratch_freed_before_the_request scratch_freed_under_saved_waves \
		single_use_scratch_freed_at_the_read_index; do
		broken 35 $scenario 'packet 0: its waves have not ended' "${gfx9[@]}"
	done
	broken 35 scratch_taken_from_an_idle_queue 'packet 1: the firmware still knows' "${gfx9[@]}"
}

test_36_user_memory_is_not_exported_and_linux_6_1_imports_on_the_owner() {
	reported 36 export_of_user_memory 'EXPORT_DMABUF: Operation not permitted'
	reported 36 import_on_another_gpu 'IMPORT_DMABUF: Invalid argument' "${two[@]}" --linux 6.1
	expect_status 0 "$sim" "${two[@]}" -- "$client" import_on_another_gpu wrong
}

test_37_gem_va_needs_the_acquired_file_and_a_wait_that_can_end() {
	reported 37 gem_va_on_a_second_file 'memory fault, not present'
	reported 37 wait_for_an_earlier_point 'memory fault, not present' \
		--linux 7.3 --vary late-tables
	broken 37 endless_wait_on_an_old_kernel "this kernel's GEM_VA submits none" "${hasty[@]}"
}

test_38_one_close_ends_the_mappings_of_all_imports() {
	reported 38 one_close_for_two_imports 'memory fault, not present'
}

test_39_a_gpu_mapping_has_its_own_rights_and_needs_its_reservation() {
	reported 1 access_assumed_after_mmap 'memory fault, not present'
	reported 3 store_through_a_read_only_mapping 'memory fault, read-only'
	broken 39 hole_left_by_unmap 'which the process does not reserve'
	broken 39 reservation_given_up_in_use 'which the process does not reserve'
}

test_40_another_process_sets_no_event() {
	export TSAN_OPTIONS=${TSAN_OPTIONS:-}:die_after_fork=0 # the child starts threads
	reported 40 sleep_on_a_shared_signal 'the wait is 1'
}

test_41_read_only_pages_and_svm_ranges_are_no_user_memory() {
	reported 41 read_only_pages_as_user_memory 'ALLOC_MEMORY_OF_GPU: Operation not permitted'
	reported 41 svm_range_as_user_memory 'ALLOC_MEMORY_OF_GPU: Address already in use'
}

test_42_a_retry_needs_xnack_code_for_it_and_pages_that_the_cpu_may_use() {
	local scenario
	for scenario in retry_without_xnack retry_of_a_store_to_a_read_only_page \
		retry_after_access_was_taken_away retry_on_a_buffer_that_is_not_mapped; do
		reported 1 $scenario 'memory fault' --gpu gfx942
	done
	broken 42 retry_in_code_for_xnack_off 'was built for xnack-' --gpu gfx942
}

test_43_an_apus_pools_share_one_budget() {
	reported 43 pools_added_up 'ALLOC_MEMORY_OF_GPU: Cannot allocate' --machine strix-halo
	reported 43 pools_added_up 'ALLOC_MEMORY_OF_GPU: Cannot allocate' --gpu mi300a --ram 128G
	expect_status 0 "$sim" --machine strix-halo --linux 6.1 -- "$client" pools_added_up wrong
}

test_44_a_kernel_that_errs_about_gfx1151_takes_only_an_area_that_is_too_small() {
	local scenario=save_area_shrunk_to_suit_the_kernel
	broken 44 $scenario 'the waves of a gfx1151 take 0x124c000' --gpu gfx1151 --small-save-area
	works $scenario --gpu gfx1151 --small-save-area
	expect_equal "$output" 'Invalid argument'
	works $scenario --gpu gfx1151
	expect_equal "$output" Success
}

run_case "$@"
