#!/usr/bin/env bash
# The ladder, on simulated machines that work and that do not.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

ladder=$2
simulator=$HSALITE_TEST_BIN/hsalite-sim
kernels=$HSALITE_TEST_KERNELS/gfx1102
working=("$kernels"/hardware-{buffered,hostcall}.co)
broken=("$kernels"/hardware-{broken,hostcall}.co)

expect_steps() {
	expect_equal "$(sed -n 's/^Step . of 6, \([a-z-]*\): .*/\1/p' <<<"$output" | xargs)" "$*"
}

expect_advice() {
	expect_output "The step \"$1\" failed" "HSALITE_LOG=1 '$ladder' --from $1 " \
		'hsalite doctor --report DIR'
	expect_no_output 'Every step passed'
}

test_a_working_gpu_climbs_every_step_in_order() {
	local target
	for target in gfx906 gfx1102; do
		expect_status 0 "$simulator" --gpu "$target" -- \
			"$ladder" "$HSALITE_TEST_KERNELS/$target"/hardware-{buffered,hostcall}.co
		expect_steps open copy empty-kernel scratch buffered-printf printf
		expect_output "The GPU is a $target" 'Every step passed'
		expect_no_output 'PCIe atomics'
	done
}

test_a_machine_without_pcie_atomics_passes_and_is_told() {
	expect_status 0 "$simulator" --machine rx7600xt-x2-no-atomics -- "$ladder" "${working[@]}"
	expect_output 'no PCIe atomics' -mprintf-kind=buffered 'Every step passed'
}

test_a_gpu_that_cannot_be_opened_stops_the_climb_at_once() {
	ROCR_VISIBLE_DEVICES='' expect_status 1 "$simulator" -- "$ladder" "${working[@]}"
	expect_steps open
	expect_advice open
}

test_a_step_that_hangs_is_timed_out_and_stops_the_climb() {
	expect_status 1 "$simulator" -- "$ladder" --from empty-kernel --seconds 1 "${broken[@]}"
	expect_steps empty-kernel
	expect_output 'did not end within 1 s'
	expect_advice empty-kernel
}

test_a_wrong_result_stops_the_climb() {
	expect_status 1 "$simulator" -- "$ladder" --from scratch "${broken[@]}"
	expect_steps scratch
	expect_output 'Lane 5 stored 325 and read 0'
	expect_advice scratch
}

test_wrong_usage_takes_no_step() {
	local option
	for option in --from=nowhere --seconds=0 --seconds=1x --quickly third-file; do
		expect_status 2 "$simulator" -- "$ladder" "$option" "${working[@]}"
		expect_output Usage:
		expect_steps
	done
}

run_case "$@"
