#!/usr/bin/env bash
# How scripts/demo and scripts/test set a machine up.
# shellcheck disable=SC2016 # the mocks' scripts are expanded when they run
# shellcheck source=tests/project/scripts/mocks.sh
source "$(dirname -- "$0")/mocks.sh"

test_complete_machine_installs_nothing() {
	mock_machine
	run 0 test -- -R loader
	expect_output HSALITE_TEST_LEVEL=plain 'cmake --build' '-R loader'
	expect_no_output apt-get micromamba
}

test_only_missing_packages_are_announced_and_installed() {
	mock_machine
	remove ninja clang-19 clang-15
	run 0 demo
	expect_output $'Installing with apt-get: ninja-build clang-19 lld-19\n' 'apt-get update' \
		$'--no-install-recommends ninja-build clang-19 lld-19\n'
	expect_no_output sudo
}

test_newer_clang_that_is_there_is_used() {
	mock_machine
	remove clang-19 ld.lld-19
	mock clang 'echo "clang version 21.1.0"'
	mock ld.lld 'echo "LLD 21.1.0"'
	run 0 demo
	expect_no_output apt-get
}

test_the_llvm_and_the_device_library_are_those_that_apt_has() {
	mock_machine
	remove clang-19 ld.lld-19
	rm bitcode/ockl.bc
	offer clang-21 clang-22 rocm-device-libs-21
	run 1 test
	expect_output 'apt-get: clang-21 lld-21 rocm-device-libs-21 llvm-21 clang-tools-21'$'\n'
	offer clang-17 clang-19 clang-22 rocm-device-libs-17
	run 1 test
	expect_output $'apt-get: rocm-device-libs-17\n'
}

test_the_other_tools_match_the_clang_that_is_there() {
	mock_machine
	rm path/{clang-19,ld.lld-19,llvm-mc}
	mock clang 'echo "clang version 22.1.0"'
	run 1 test
	expect_output $'apt-get: lld-22 llvm-22\n'
}

test_clang_15_is_done_without_where_apt_lacks_it() {
	mock_machine
	remove clang-15 ld.lld-15
	offer clang-19
	run 0 test
	expect_no_output apt-get
}

test_user_installs_through_sudo() {
	mock_machine
	mock id 'echo 1000'
	remove clang-15
	run 0 test
	expect_output 'Installing with sudo apt-get: clang-15' 'sudo apt-get update' 'sudo env'
	expect_no_output 'sudo cmake' 'sudo ctest'
}

test_user_without_sudo_is_given_the_command() {
	mock_machine
	mock id 'echo 1000'
	remove sudo ninja
	run 1 demo
	expect_output 'As root, run: apt-get install ninja-build'
	expect_no_output 'apt-get update'
}

test_other_distribution_is_told_the_missing_packages() {
	mock_machine
	remove apt-get
	rm bitcode/ockl.bc
	mock pkg-config '[ "$2" != libelf ]'
	run 1 demo
	expect_output "your distribution's equals" $'again: libelf-dev rocm-device-libs\n'
	expect_no_output 'cmake --build'
}

test_failed_or_useless_installation_stops_the_run() {
	mock_machine
	mock cmake 'echo "cmake version 3.9.6"'
	mock apt-get 'exit 100'
	run 1 demo
	expect_output 'apt-get could not install' 'again: cmake'
	mock apt-get true
	run 1 demo
	expect_output 'too old' ': cmake'
}

test_all_says_that_it_needs_micromamba_before_installing_anything() {
	mock_machine
	remove ninja
	run 1 test --all
	expect_output 'need micromamba' rocr-runtime=6.3.3 'plain scripts/test'
	expect_no_output apt-get
}

test_peers_come_from_conda_forge_alone_and_only_once() {
	local package
	mock_machine
	mock_logged micromamba 'exit 1'
	run 1 test --full
	expect_output 'Installing from conda-forge' 'micromamba create' \
		"--prefix $PWD/cache/hsalite/peers --override-channels --channel conda-forge rocr"

	mkdir -p cache/hsalite/peers/conda-meta
	for package in "${peer_conda_packages[@]}"; do
		touch "cache/hsalite/peers/conda-meta/${package/=/-}-0.json"
	done
	remove apt-get
	run 1 test --full
	expect_output clang-tidy-19
	expect_no_output micromamba
}

test_demo_uses_the_simulator_without_a_gpu() {
	mock_machine
	run 0 demo
	expect_output 'Running on the simulator' 'hsalite-cc --gpu gfx1102' \
		"hsalite-sim -- $PWD/build/bin/hsalite run $PWD/build/hello.co hello --grid 4 --block 4"
}

test_demo_uses_the_gpu_that_hsalite_reports() {
	mock_machine
	echo '{"gpus": [{"target": "gfx90a"}, {"target": "gfx1100"}]}' >info.json
	run 0 demo
	expect_output "this machine's GPU" 'hsalite-cc --gpu gfx90a' $'\nhsalite run'
	expect_no_output hsalite-sim
}

test_hardware_is_refused_without_a_gpu() {
	mock_machine
	run 1 test --hardware
	expect_output '--hardware needs'
	[[ -e /dev/kfd ]] || expect_output 'there is no /dev/kfd'
	expect_no_output ctest
}

test_consent_to_a_reset_goes_with_hardware_alone() {
	mock_machine
	run 2 test --may-reset-gpu
	run 2 test --all --may-reset-gpu
	run 2 test --all --hardware
	expect_no_output cmake
}

test_failing_tests_fail_the_run() {
	mock_machine
	mock ctest 'exit 8'
	run 8 test
}

test_unknown_argument_shows_the_usage() {
	local script
	mock_machine
	for script in demo test lint; do
		run 0 "$script" --help
		expect_output "Usage: scripts/$script"
		run 2 "$script" --everything
		expect_output 'unknown argument --everything'
	done
}

run_case "$@"
