#!/usr/bin/env bash
# Runs what hsalite-cc compiled. Each case is started on a GPU, simulated or real.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# launch STATUS OBJECT KERNEL [ARG...]
launch() {
	local object=$HSALITE_TEST_KERNELS/$HSALITE_TEST_TARGET/$2.co
	expect_status "$1" "$HSALITE_TEST_BIN/hsalite" run "$object" "${@:3}"
}

test_default_target_is_the_machines_gpu() {
	expect_equal "$("$HSALITE_TEST_BIN/hsalite-cc" --which gpu)" "$HSALITE_TEST_TARGET"
}

test_coordinates_count_a_partial_last_block() {
	launch 0 cc-header coordinates --grid 100 --block 32 u32:100
	expect_equal "$output" "4 blocks of 32, sum $((99 * 100 / 2))"
}

test_atomics_and_barriers_span_the_waves_of_a_block() {
	launch 0 cc-header atomics --grid 128 --block 128
	expect_equal "$output" "$((10000 - 127 * 128 / 2)) -127 0 128 7"
}

test_math_agrees_with_the_host() {
	launch 0 cc-header math f32:2
	expect_equal "$output" "$(awk 'BEGIN {
		printf "%.4f %.4f %.4f %.4f 16.0000 3", sqrt(2), sin(2), log(2), atan2(1, 2) }')"
}

test_malloc_works_with_debians_library() {
	launch 0 cc-header allocates
	expect_equal "$output" 'on the heap'
}

test_failed_assert_names_its_place_and_condition() {
	launch 0 cc-header asserts i32:2
	launch 1 cc-header asserts i32:3
	expect_output 'header.hip:' "asserts: assertion \`value % 2 == 0' failed"
}

run_case "$@"
