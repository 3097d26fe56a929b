#!/usr/bin/env bash
# What scripts/test runs, in which order, and what it does after a failure.
# shellcheck disable=SC2016 # the mocks' scripts are expanded when they run
# shellcheck source=tests/project/scripts/mocks.sh
source "$(dirname -- "$0")/mocks.sh"

# The programs are mocks, but the driver's files are those of the simulator with these options.
mock_machine_with_gpu() {
	mock_machine
	launcher=("$HSALITE_TEST_BIN/hsalite-sim" "$@" --)
	provide_programs grep jq
	echo '{"gpus": [{"target": "gfx90a", "pcie_atomics": true}]}' >info.json
	mock_logged hardware-ladder '[ ! -e ladder-fails ]'
	mkdir build/tests
	mv path/hardware-ladder build/tests
}

mock_machine_with_sanitizers() {
	local sanitizer
	mock_machine
	provide_programs mktemp rm uname
	mock clang-19 'case $1 in -print-file-name=*) echo "$0" ;; *) echo "clang version 19.1.7" ;; esac'
	for sanitizer in address thread; do
		mkdir -p "build/$sanitizer/bin"
		cp build/bin/hsalite-sim "build/$sanitizer/bin"
	done
}

test_quick_builds_and_runs_its_tier_on_the_simulator_and_keeps_the_compilers_flags() {
	mock_machine
	run 0 test --quick -- -R loader
	expect_output -DHSALITE_TEST_LEVEL=plain '--target quick-tests' '--label-regex ^quick$' '-R loader'
	expect_no_output '--target all' HSALITE_WERROR
}

test_apps_builds_the_commands_and_hands_its_arguments_to_the_harness() {
	mock_machine
	mock mmdebstrap true
	mock unshare true
	mock mount true
	mock_logged python3 'echo "in $HSALITE_ROOTS"; exit 1'
	[[ -e /usr/share/keyrings/debian-archive-keyring.gpg ]] || skip "there is no Debian keyring"
	run 1 test --apps -- --jobs 1 rocblas
	expect_output '--target hsalite-command hsalite-sim' 'main.py --jobs 1 rocblas' \
		"in $PWD/cache/hsalite/roots"
	expect_no_output ctest
}

test_hardware_climbs_the_ladder_before_the_safe_tests() {
	mock_machine_with_gpu
	run 0 test --hardware
	expect_output 'TARGET=gfx90a -DHSALITE_HARDWARE_PROFILE=hardware -DHSALITE_MAY_RESET_GPU=OFF' \
		'--label-regex ^hardware$ --parallel 1 --stop-on-failure' 'they need --may-reset-gpu'
	expect_equal "$(grep -oE '^(hardware-ladder|ctest)' log | xargs)" 'hardware-ladder ctest'

	run 0 test --hardware --may-reset-gpu
	expect_output -DHSALITE_MAY_RESET_GPU=ON
	expect_no_output 'they need --may-reset-gpu'
}

test_hardware_tests_are_told_what_the_machine_lacks() {
	mock_machine_with_gpu --linux 6.1
	echo '{"gpus": [{"target": "gfx906", "pcie_atomics": false}]}' >info.json
	run 0 test --hardware
	expect_output 'PROFILE=hardware,no-pcie-atomics,linux-6.1 '
}

test_no_test_runs_after_a_failure_on_the_ladder() {
	mock_machine_with_gpu
	touch ladder-fails
	run 1 test --hardware --may-reset-gpu
	expect_output hardware-buffered.co
	expect_no_output ctest
}

test_a_failure_on_hardware_says_what_to_do() {
	mock_machine_with_gpu
	mock ctest 'exit 8'
	run 1 test --hardware
	expect_output 'a test failed' HSALITE_LOG=1 'doctor --report DIR'
	rm info.json
	run 1 test --hardware
	expect_output 'found none' HSALITE_LOG=1 'doctor --report DIR'
}

test_a_failed_step_fails_the_run_and_hides_no_later_one() {
	mock_machine_with_sanitizers
	mock_logged cmake 'case $* in *--build*/address*) exit 1 ;; esac; echo "cmake version 3.25.1"'
	run 1 test --sanitize
	expect_output 'failed steps: address sanitizer; see' "ctest --test-dir $PWD/build/thread"
	expect_no_output "ctest --test-dir $PWD/build/address"
}

test_sanitizers_run_at_fixed_addresses_where_that_is_allowed() {
	mock_machine_with_sanitizers
	mock_logged setarch 'shift; exec "$@"'
	provide_programs true
	run 0 test --sanitize=thread
	expect_output "setarch --addr-no-randomize $PWD/build/thread/bin/hsalite-sim"
	expect_no_output build/address

	mock setarch 'exit 1'
	run 0 test --sanitize=thread
	echo 'exit 66' >>build/thread/bin/hsalite-sim
	run 1 test --sanitize=thread
	expect_output 'sysctl vm.mmap_rnd_bits=28'
}

run_case "$@"
