#!/usr/bin/env bash
# What a process that debugs itself gets from the driver. See debug_mode.c and saved_waves.c.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

works_on_each_family() {
	local gpu
	for gpu in gfx906 gfx942 gfx1030 gfx1102 gfx1201 "${@:2}"; do
		works "$1" --gpu "$gpu"
		works "$1" --gpu "$gpu" --chaos 3
	done
}

test_wrong_calls_get_the_kernels_errors() {
	works debug_mode_checks
}

test_linux_6_1_and_gfx8_have_no_debug_mode() {
	works enter_debug_mode
	expect_status 1 "$sim" --linux 6.1 -- "$client" enter_debug_mode
	expect_output 'ENABLE: Invalid argument'
	expect_status 1 "$sim" --gpu gfx906 --gpu gfx803 -- "$client" enter_debug_mode
	expect_output 'ENABLE: No such device'
}

test_runtime_enable_waits_for_the_debuggers_answer() {
	works runtime_waits_for_the_debugger
	works runtime_waits_for_the_debugger --vary eintr
}

test_destroying_a_suspended_queue_waits() {
	works destruction_waits_for_resumption
	works destruction_waits_for_resumption --vary eintr
}

test_a_new_queue_is_suspended_only_once_it_is_noted() {
	works new_queue_is_not_suspended
}

test_the_device_snapshot_agrees_with_the_topology() {
	works device_snapshot --gpu gfx906 --gpu gfx90a --gpu gfx942 --gpu gfx1036 --gpu gfx1100
}

test_a_subscriber_hides_an_exception_until_it_forwards_it() {
	works debugger_hides_an_exception
}

test_a_late_subscriber_hears_of_what_is_raised() {
	works late_subscriber_is_told
}

test_a_subscribed_page_fault_evicts_only_when_forwarded() {
	local gpu
	for gpu in gfx906 gfx942 gfx1102; do
		expect_status 1 "$sim" --gpu "$gpu" -- "$client" debugger_holds_off_an_eviction
		expect_output 'memory fault, not present, on GPU 0 at 0x7000000'
	done
}

test_early_gfx11_debugs_no_masked_or_cooperative_queue() {
	works_on_each_family gfx11_debugs_no_masked_or_cooperative_queue gfx1103 phoenix2 gfx1151
}

test_overrides_flags_and_watches_are_those_of_each_gpu() {
	works_on_each_family what_each_gpu_lets_a_debugger_ask gfx1103 phoenix2 gfx1151
}

test_junk_arguments_are_refused_without_a_crash() {
	works hostile_debug_arguments
}

test_a_suspended_wave_goes_on_with_its_edited_registers() {
	works_on_each_family edit_a_suspended_wave
}

test_a_queue_at_0_percent_is_saved_and_described_only_when_asked() {
	works_on_each_family edit_a_wave_without_debug_mode
}

test_a_wave_launched_halted_runs_once_released() {
	works_on_each_family launch_halted
}

test_resuming_a_queue_empties_the_instruction_cache() {
	works_on_each_family resumption_empties_the_instruction_cache
}

test_a_watch_covers_its_whole_line_and_no_more() {
	works_on_each_family watch_covers_its_whole_line
}

run_case "$@"
