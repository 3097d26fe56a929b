#!/usr/bin/env bash
# The device services where a process of their own is needed: streams, variables, machines, faults.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

machine=(--machine rx7600xt-x2-no-atomics)
line='lane 0 of a line that takes several calls to send has 7'

# launch STATUS FILE KERNEL [ARG...]: leaves standard output in $printed, and the rest in $output.
launch() {
	local status=0 object=$HSALITE_TEST_KERNELS/${target:-gfx1102}/runtime-$2.co
	printed=$("$HSALITE_TEST_BIN/hsalite-sim" "${machine[@]}" -- \
		"$HSALITE_TEST_BIN/hsalite" run "$object" "${@:3}" 2>errors) || status=$?
	output=$(<errors)
	((status == $1)) || failed "${*:2} exited with $status, not $1: $output"
	expect_no_output hsalite-sim:
}

test_without_atomics_hostcall_printf_is_refused_and_the_same_source_prints_buffered() {
	local device
	for device in 0 1; do
		launch 1 talk every_lane --device $device u32:7
		expect_equal "$printed" ''
		expect_output "cannot launch every_lane on GPU $device (gfx1102" 'PCIe atomics' \
			-mprintf-kind=buffered
		launch 0 talk-buffered every_lane --device $device u32:7
		expect_equal "$printed$output" "$line"
	done
}

test_without_atomics_a_quiet_unoptimised_kernel_runs() {
	launch 0 launch-O0 store_to out:stored:4
	expect_equal "$(od -An -tu4 stored | xargs)$output" 1
}

test_the_variable_that_the_refusal_names_forces_a_quiet_neighbour() {
	launch 1 talk-O0 quiet out:stored:4
	expect_output HSALITE_FORCE_HOSTCALL=1
	HSALITE_FORCE_HOSTCALL=1 launch 0 talk-O0 quiet out:stored:4
	expect_equal "$(od -An -tu4 stored | xargs)" 99
}

# 8,192 records are more than the buffer and its spare room hold, so some are really lost.
test_the_variable_that_an_overflow_names_sets_the_size() {
	local lanes=(talk-buffered every_lane --grid 8192 --block 256 u32:7)
	HSALITE_PRINTF_BUFFER=1K launch 1 "${lanes[@]}"
	expect_output '1024 bytes overflowed' HSALITE_PRINTF_BUFFER
	(($(wc -l <<<"$printed") < 8192)) || failed "no line was lost"
	expect_equal "$(grep -cvE '^lane [0-9]+ of a line .* has [0-9]+$' <<<"$printed")" 0
	HSALITE_PRINTF_BUFFER=256K launch 0 "${lanes[@]}"
	expect_equal "$(sort -u <<<"$printed" | wc -l)" 8192
}

test_printf_goes_to_standard_output_and_assert_to_standard_error() {
	machine=(--gpu gfx1102)
	launch 1 debian-v5 use_everything u32:1 u32:1 i32:2
	expect_equal "$printed" 'lane 0 keeps 10 and 20, 0.5'
	expect_output "assertion \`value == 1' failed"
}

test_a_format_that_is_cut_short_is_warned_of_once() {
	launch 0 talk-buffered hostile_formats out:results:20
	expect_equal "$output" \
		"hsalite: a kernel's printf is cut short: a width or precision is above 65536. Use a smaller one"
}

# speaks_before_a_fault FILE SIMULATOR_OPTION...
speaks_before_a_fault() {
	local target
	for target in gfx906 gfx1102; do
		machine=(--gpu "$target" --vary write-back "${@:2}")
		launch 1 "$1" last_words_before_a_fault null
		expect_equal "$printed" 'about to store to (nil)'
		expect_output 'memory fault'
	done
}

test_text_from_before_a_memory_fault_comes_out() {
	speaks_before_a_fault talk
	speaks_before_a_fault talk-buffered
}

test_text_from_before_a_memory_fault_comes_out_of_vram() {
	speaks_before_a_fault talk-buffered --no-pcie-atomics
	speaks_before_a_fault talk-buffered --no-pcie-atomics --small-bar --linux 6.1
}

run_case "$@"
