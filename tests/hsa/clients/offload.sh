#!/usr/bin/env bash
# OpenMP and OpenACC programs, on hsalite and as the control on AMD's runtime.
# shellcheck source=tests/hsa/clients/client.sh
source "$(dirname -- "$0")/client.sh"

# offloads PROGRAM TARGET LIBRARY
offloads() {
	local runtime
	machine=(--gpu "$2")
	for runtime in rocr hsalite; do
		"on_$runtime" 0 "$programs/$1"
		expect_equal "$output" "the device's results are right"
		expect_mapped "$1" 'libgomp-plugin-gcn|libomptarget' "$3"
	done

	# These clients fall back to the host without a word, which the program must notice.
	environment=(ROCR_VISIBLE_DEVICES=)
	on_hsalite 1 "$programs/$1"
	expect_output 'hides every GPU' '[i] is ' ', not 1'
}

llvm_library=$(realpath "$peers/debian/usr/lib/llvm-19/lib/libomptarget.so")

test_gcc_openmp_runs_on_gfx906() {
	offloads gcc-openmp gfx906 "$(system_library libgomp-plugin-gcn.so.1)"
}

test_gcc_openacc_runs_on_gfx906() {
	offloads gcc-openacc gfx906 "$(system_library libgomp-plugin-gcn.so.1)"
}

test_gccs_kernels_get_no_finding_from_the_simulators_checks() {
	local program
	machine=(--gpu gfx906 --check)
	for program in gcc-openmp gcc-openmp-sharing gcc-openacc; do
		on_hsalite 0 "$programs/$program"
		expect_equal "$output" "the device's results are right"
	done
}

# races ARGUMENT KERNEL RIVAL
races() {
	expect_status 125 "$HSALITE_TEST_BIN/hsalite-sim" --gpu gfx906 --check -- \
		"$HSALITE_TEST_BIN/hsalite" exec -- "$programs/gcc-openmp-sharing" "$1"
	expect_output "race in global memory in $2" "memory that $3 writes"
}

test_races_in_gccs_kernels_are_found() {
	races teams count_in_teams 'another block'
	races threads reverse_in_teams 'another wave of its block'
}

test_llvm_openmp_runs_on_gfx906() {
	offloads llvm-openmp gfx906 "$llvm_library"
}

test_llvm_openmp_runs_on_gfx1100() {
	offloads llvm-openmp gfx1100 "$llvm_library"
}

run_case "$@"
