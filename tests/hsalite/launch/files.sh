#!/usr/bin/env bash
# What launch.h makes of files as users have them.
# Each case gets tests/tools/command/load_module.c, built.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

load_module=$2
cc=$HSALITE_TEST_BIN/hsalite-cc

# load STATUS file|memory FILE KERNEL
load() {
	expect_status "$1" "$HSALITE_TEST_BIN/hsalite-sim" -- "$load_module" "${@:2}"
}

test_a_cpp_kernel_is_found_by_its_mangled_name_with_or_without_kd() {
	local name
	echo '__global__ void store(int *out) { *out = 5; }' >store.hip
	"$cc" --gpu gfx1102 store.hip -o store.co
	for name in _Z5storePi _Z5storePi.kd; do
		load 0 file store.co $name
		expect_equal "$output" 5
	done
	load 1 file store.co store
	expect_output 'Its kernels: _Z5storePi' 'extern "C"'
}

test_a_hip_executable_gives_the_gpu_its_code() {
	local way
	echo 'int main(void) { return 0; }' >main.c
	clang -no-pie -Wl,--unresolved-symbols=ignore-all main.c \
		"$HSALITE_TEST_KERNELS/tools/second.o" -o program
	for way in file memory; do
		load 0 $way program second
		expect_equal "$output" 2
	done
}

# is_named FILE TEXT...
is_named() {
	local way
	for way in file memory; do
		load 1 $way "$1" k
		expect_output "${@:2}"
	done
}

test_what_is_not_loadable_is_named_with_a_remedy() {
	echo '__attribute__((amdgpu_kernel)) void k(void) {}' >k.c
	"$cc" --gpu gfx1102 -nogpulib -S k.c -o k.s
	is_named k.s assembly hsalite-cc
	"$cc" --gpu gfx1102 -nogpulib -c -emit-llvm k.c -o k.bc
	is_named k.bc bitcode hsalite-cc
	"$cc" --gpu gfx1102 -nogpulib -c k.c -o k.o
	is_named k.o relocatable hsalite-cc
	is_named "$load_module" 'host program' hsalite-cc
	: >empty
	is_named empty 'it is empty'
}

run_case "$@"
