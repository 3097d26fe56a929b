#!/usr/bin/env bash
# Which of the project's own tests would reach a real GPU. Nothing is built or run.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# select_tests OPTION...: leaves in $output the names of the tests for the GPU, each after a space.
select_tests() {
	expect_status 0 cmake -S "$repository" -B build -G Ninja -DHSALITE_TESTS=ON \
		-DHSALITE_TEST_LEVEL=hardware -DHSALITE_HARDWARE_TARGET=gfx1102 "$@"
	output=$(ctest --test-dir build --label-regex '^hardware$' --show-only 2>&1 |
		sed -n 's/^ *Test *#[0-9]*://p' | tr -d '\n')
}

# tests/sim/driver has the deliberately wrong clients.
expect_no_wrong_client() {
	expect_no_output ' sim/driver/'
	! grep -rE --include=CTestTestfile.cmake 'HSALITE_TEST_PROFILE=hardware.*(raw-client|hsalite-sim)' \
		build || failed "a test for the GPU starts a wrong client or the simulator"
}

test_faults_and_debugging_need_consent_and_wrong_clients_never_run() {
	local risky=(' hsalite/fault-reports/' ' hsa/api/fault/' ' hsalite/launch/failures/'
		' hsalite/debug-api/' ' tools/debugger/' ' project/lessons/10-' ' project/lessons/11-'
		' hsa/pitfalls/a_trap_' ' hsa/pitfalls/a_wild_store_')
	select_tests
	expect_output ' hsa/api/core/' ' hsalite/launch/launch/' ' tools/command/'
	expect_no_output "${risky[@]}"
	expect_no_wrong_client

	select_tests -DHSALITE_MAY_RESET_GPU=ON
	expect_output ' hsa/api/core/' "${risky[@]}"
	expect_no_wrong_client
}

run_case "$@"
