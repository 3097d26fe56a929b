#!/usr/bin/env bash
# Which runs hsalite_gpu_test makes at each level, for the project in matrix/.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../shell.sh"

# configure LEVEL [OPTION...]: leaves the tests' commands in $output and their names in ./names.
configure() {
	expect_status 0 cmake -S "$repository/tests/scripts/matrix" -B build -G Ninja \
		"-DHSALITE_TEST_LEVEL=$1" "-DHSALITE_PEERS=$PWD" "${@:2}"
	output=$(ctest --test-dir build --show-only --verbose | tr -d '"')
	sed -n 's/^ *Test *#[0-9]*: //p' <<<"$output" >names
}

test_plain_runs_the_main_or_named_targets_in_the_default_profile() {
	configure plain
	expect_equal "$(xargs <names)" \
		'usual/a usual/b traps/a traps/b slow/a slow/b pair/a pair/b machine/c narrow/b'
	expect_output 'sim --gpu b -- env NAME=value HSALITE_TEST_TARGET=b HSALITE_TEST_PROFILE=default' \
		'sim --gpu a --gpu a -- ' 'sim --machine name -- '
}

test_all_adds_a_sample_that_reaches_every_target_and_profile() {
	configure all
	(($(wc -l <names) <= 10 + 6 * 2))
	expect_output '--gpu c' '--linux 6.1' --small-bar --no-pcie-atomics --chaos
}

test_full_runs_every_target_in_every_profile_and_fifty_seeds() {
	configure full
	expect_equal "$(grep -c ^usual/ names)" $((3 * 4 + 50))
	expect_equal "$(grep -c ^usual/c/chaos/ names)" 17
	expect_equal "$(grep ^slow/ names | xargs)" 'slow/a slow/b slow/c'
	expect_output '--gpu c --chaos 50 -- ' '--machine name --small-bar -- ' \
		'HSALITE_TEST_TARGET=a HSALITE_TEST_PROFILE=no-pcie-atomics'
}

test_hardware_runs_only_safe_tests_and_no_simulator() {
	configure hardware -DHSALITE_HARDWARE_TARGET=c
	expect_equal "$(xargs <names)" 'usual/c traps/c slow/c'
	expect_output 'Labels: hardware'
	expect_no_output hsalite-sim
}

run_case "$@"
