#!/usr/bin/env bash
# hsalite-cc --program with Debian's HIP and conda-forge's. Each case gets the latter's prefix.
# shellcheck source=tests/tools/cc/objects.sh
source "$(dirname -- "$0")/objects.sh"

unset HSALITE_HIP HIP_PATH ROCM_PATH CONDA_PREFIX
programs=$repository/tests/tools/cc/programs
sim=$HSALITE_TEST_BIN/hsalite-sim

# runs_on_hsalite SIMULATOR_OPTION...: ./a, with the sum of the squares of 1 to 100.
runs_on_hsalite() {
	expect_status 0 "$sim" "$@" -- ./a
	expect_output 'hello from the GPU' "the sum is $((100 * 101 * 201 / 6))" libhsalite.so
	expect_equal "$(grep libhsa-runtime64 <<<"$output" | grep -vc /lib/hsalite/)" 0
}

is_ended_without_atomics() {
	expect_status 1 "$sim" "$@" --no-pcie-atomics -- ./a
	expect_output 'HIP will not run'
	expect_no_output 'the sum is'
}

test_debians_hip_builds_for_the_gpu_that_is_present() {
	expect_status 0 "$sim" --gpu gfx1030 -- \
		"$cc" --program "$programs"/{main.hip,square.cpp} -o a
	runs_on_hsalite --gpu gfx1030
	is_ended_without_atomics --gpu gfx1030
}

test_condas_hip_builds_from_objects_and_beats_the_library_path() {
	export CONDA_PREFIX=$1
	echo 'int in_c(int class) { return class; }' >plain.c
	expect_status 0 "$cc" --program --gpu gfx1201 -c "$programs/square.cpp" -o square.o
	expect_status 0 "$cc" --program --gpu gfx1201 "$programs/main.hip" square.o plain.c -l m -o a
	LD_LIBRARY_PATH=$1/lib runs_on_hsalite --gpu gfx1201
	expect_output "$(realpath "$1/lib/libamdhip64.so")"
	is_ended_without_atomics --gpu gfx1201
}

# fake_hip PREFIX PROCESSOR...: as much of a HIP as the search looks at.
fake_hip() {
	local processor
	mkdir -p "$1"/{lib,amdgcn/bitcode}
	echo "${@:2}" >"$1/lib/libamdhip64.so"
	touch "$1/amdgcn/bitcode/ockl.bc"
	for processor in "${@:2}"; do
		touch "$1/amdgcn/bitcode/oclc_isa_version_${processor#gfx}.bc"
	done
}

test_the_first_hip_that_knows_the_gpu_is_taken() {
	fake_hip old gfx906
	fake_hip 'new one' gfx906 gfx1201
	export HIP_PATH=old ROCM_PATH='new one'
	expect_equal "$("$cc" --gpu gfx906 --which hip)" "$(realpath old)"
	expect_equal "$("$cc" --gpu gfx1201 --which hip)" "$(realpath 'new one')"
	expect_equal "$(HSALITE_HIP='new one' "$cc" --gpu gfx906 --which hip)" "$(realpath 'new one')"
	expect_status 1 "$cc" --hip old --gpu gfx1201 --which hip
	expect_output 'old/lib/libamdhip64.so does not know gfx1201' '--gpu gfx906'
	expect_status 1 "$cc" --hip old --gpu gfx1201 --gpu gfx906 --which hip
	expect_output 'does not know gfx1201'
	expect_status 1 "$sim" --gpu gfx1100 -- "$cc" --hip old --which hip
	expect_output 'does not know gfx1100'
}

test_a_program_is_for_every_gpu_that_hip_knows() {
	fake_hip rocm gfx906 gfx1102
	expect_status 0 "$sim" --gpu gfx1102 --gpu gfx1201 --gpu gfx906 --gpu gfx1102 -- \
		"$cc" --program --hip rocm --which gpu
	expect_equal "$output" 'gfx1102 gfx906'
}

test_without_a_gpu_an_old_hip_gets_one_that_it_knows() {
	[[ ! -d /sys/devices/virtual/kfd ]] || skip "this machine has a GPU"
	fake_hip old gfx906
	expect_status 0 "$cc" --program --hip old --which gpu
	expect_output 'Run it with hsalite-sim --gpu gfx906' $'\ngfx906'
}

test_rocms_own_compiler_is_preferred() {
	fake_hip rocm gfx906
	mkdir rocm/llvm
	ln -s "$HSALITE_TEST_LLVM" rocm/llvm/bin
	expect_status 0 "$cc" --program --hip rocm --gpu gfx906 --which clang
	expect_equal "$output" "$(realpath rocm)/llvm/bin/clang"
}

test_the_compiler_suits_every_gpu_that_is_named() {
	local for_gfx950
	for_gfx950=$("$cc" --gpu gfx950 --which clang) || skip 'there is no clang that knows gfx950'
	fake_hip rocm gfx906 gfx950
	expect_status 0 "$cc" --program --hip rocm --gpu gfx950 --gpu gfx906 --which clang
	expect_equal "$output" "$for_gfx950"
}

test_what_is_missing_is_named_with_its_package() {
	expect_status 1 "$cc" --program --hip "$PWD" "$programs/main.hip" -o a
	expect_output 'found no HIP' "Debian's hipcc and libamdhip64-dev" hip-runtime-amd
	fake_hip rocm gfx1201
	rm rocm/amdgcn/bitcode/oclc*
	expect_status 1 "$cc" --program --hip rocm --gpu gfx1201 "$programs/main.hip" -o a
	expect_output 'bitcode does not know gfx1201' rocm-device-libs
	expect_status 2 "$cc" --program --gpu gfx906 "$kernels/prints.cl" -o a
	expect_output 'is OpenCL C'
}

run_case "$@"
