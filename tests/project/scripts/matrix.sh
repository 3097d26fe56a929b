#!/usr/bin/env bash
# Which runs hsalite_gpu_test makes at each level, for the project in matrix/.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# configure LEVEL [OPTION...]: leaves the tests' commands in $output and their names in ./names.
configure() {
	expect_status 0 cmake -S "$repository/tests/project/scripts/matrix" -B build -G Ninja \
		"-DHSALITE_TEST_LEVEL=$1" "-DHSALITE_PEERS=$PWD" "${@:2}"
	output=$(ctest --test-dir build --show-only --verbose | tr -d '"')
	sed -n 's/^ *Test *#[0-9]*: //p' <<<"$output" >names
}

test_plain_runs_the_main_or_named_targets_in_the_default_profile() {
	configure plain
	expect_equal "$(xargs <names)" \
		'usual/a usual/b traps/a traps/b slow/a slow/b pair/a pair/b machine/c narrow/b wrong/c'
	expect_output 'sim --gpu b -- env NAME=value HSALITE_TEST_TARGET=b HSALITE_TEST_PROFILE=default' \
		'sim --gpu a --gpu a -- ' 'sim --machine name -- '
}

test_all_adds_a_sample_that_reaches_every_target_and_profile() {
	configure all
	(($(wc -l <names) <= 11 + 6 * 2))
	expect_output '--gpu c' '--linux 6.1' --small-bar --no-pcie-atomics --chaos
}

test_a_new_test_is_named_by_its_folder_and_moves_no_other() {
	configure all
	mv names before
	configure all -DWITH_SUITE=ON
	grep -qx suite/usual/a names
	diff before <(grep -v ^suite/ names)
}

# `printf usual | sha256sum` begins with 9053 01bf 736: the target, the profile and the seed.
test_the_sample_comes_from_a_hash_of_the_name() {
	configure all
	expect_equal "$(grep ^usual/ names | xargs)" 'usual/a usual/b usual/a/no-pcie-atomics usual/b/chaos/1848'
}

# A hash promises no coverage, so this looks at the project's own tests.
test_the_projects_sample_has_every_target_and_every_profile() {
	local target profile
	expect_status 0 cmake -S "$repository" -B build -G Ninja -DHSALITE_TESTS=ON \
		-DHSALITE_TEST_LEVEL=all "-DHSALITE_PEERS=$PWD"
	ctest --test-dir build --show-only >names 2>/dev/null
	for target in gfx900 gfx906 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1101 gfx1102 gfx1151 gfx1201; do
		grep -qE "/$target/" names || failed "no sample has $target"
	done
	for profile in linux-6.1 small-bar no-pcie-atomics chaos; do
		grep -qE "/gfx[0-9a-f]+/$profile" names || failed "no sample has $profile"
	done
}

test_full_runs_every_target_in_every_profile_and_fifty_seeds() {
	configure full
	expect_equal "$(grep -c ^usual/ names)" $((3 * 4 + 50))
	expect_equal "$(grep -c ^usual/c/chaos/ names)" 17
	expect_equal "$(grep -c ^traps/ names) $(grep -c ^traps/./linux names)" "$((3 * 3 + 50)) 0"
	expect_equal "$(grep ^slow/ names | xargs)" 'slow/a slow/b slow/c'
	expect_output '--gpu c --chaos 50 -- ' '--machine name --small-bar -- ' \
		'HSALITE_TEST_TARGET=a HSALITE_TEST_PROFILE=no-pcie-atomics'
}

test_hardware_runs_only_safe_tests_and_no_simulator() {
	configure hardware -DHSALITE_HARDWARE_TARGET=c
	expect_equal "$(xargs <names)" 'usual/c slow/c'
	expect_output 'Labels: hardware'
	expect_no_output hsalite-sim
}

test_hardware_runs_unsafe_tests_only_with_consent_and_last() {
	configure hardware -DHSALITE_HARDWARE_TARGET=c -DHSALITE_MAY_RESET_GPU=ON
	expect_status 8 ctest --test-dir build --label-regex hardware # there is no such program
	expect_equal "$(sed -n 's/^ *Start *[0-9]*: //p' <<<"$output" | xargs)" 'usual/c slow/c traps/c'
}

test_hardware_leaves_out_a_test_that_needs_what_the_machine_lacks() {
	configure hardware -DHSALITE_HARDWARE_TARGET=c -DHSALITE_MAY_RESET_GPU=ON \
		-DHSALITE_HARDWARE_PROFILE=hardware,no-pcie-atomics,linux-6.1
	expect_equal "$(xargs <names)" 'usual/c slow/c'
	expect_output HSALITE_TEST_PROFILE=hardware,no-pcie-atomics,linux-6.1
}

test_quick_has_the_marked_tests_and_builds_only_what_they_name() {
	configure plain
	output=$(ctest --test-dir build --show-only --label-regex '^quick$')
	expect_equal "$(sed -n 's/^ *Test *#[0-9]*: //p' <<<"$output" | xargs)" 'usual/b pair/a pair/b'
	expect_status 0 cmake --build build --target quick-tests
	expect_equal "$(echo build/made-*)" build/made-for-quick

	configure hardware -DHSALITE_HARDWARE_TARGET=b
	expect_no_output quick
}

# expect_sanitized SANITIZER NAMES: the names are without their targets and profiles.
expect_sanitized() {
	configure plain "-DHSALITE_SANITIZER=$1"
	expect_output "support/sanitized $1 " --small-bar --chaos
	output=$(ctest --test-dir build --show-only --label-regex sanitized)
	expect_equal "$(sed -n 's/^ *Test *#[0-9]*: \([a-z]*\).*/\1/p' <<<"$output" | uniq | xargs)" "$2"
}

test_address_sanitizer_runs_all_but_the_unfit_tests() {
	expect_sanitized address 'usual traps pair machine narrow wrong'
}

test_thread_sanitizer_runs_the_threaded_tests_that_are_fit() {
	expect_sanitized thread 'usual pair'
}

run_case "$@"
