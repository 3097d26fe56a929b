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
	load 1 file store.co stor
	expect_output 'Its kernels: store'
}

test_a_templates_instance_is_found_by_as_much_of_its_name_as_tells_it_apart() {
	local pair
	cat >store.hip <<-'END'
		namespace math {
		template <typename T, int N> __global__ void store(int *out) { *out = sizeof(T) * N; }
		template __global__ void store<float, 4>(int *);
		template __global__ void store<unsigned char, 3>(int *);
		template <bool> __global__ void only(int *out) { *out = 1; }
		template __global__ void only<true>(int *);
		__global__ void twin(int *out) { *out = 8; }
		}
		__global__ void twin(int *out) { *out = 9; }
		__global__ void overloaded(int *) {}
		__global__ void overloaded(float *) {}
	END
	"$cc" --gpu gfx1102 store.hip -o store.co
	for pair in 'store<float,4>=16' 'math::store<unsigned char, 3>=3' only=1 math::twin=8 twin=9; do
		load 0 file store.co "${pair%=*}"
		expect_equal "$output" "${pair#*=}"
	done
	load 1 file store.co store
	expect_output 'several kernels named store' _ZN4math5storeIfLi4EEEvPi
	load 1 file store.co overloaded
	expect_output _Z10overloadedPi _Z10overloadedPf
	load 1 file store.co 'store<float, 5>'
	expect_output 'no kernel named' 'math::store<float, 4>'
}

test_a_kernel_is_found_by_the_name_that_llvm_demangles() {
	local name
	cat >k.hip <<-'END'
		namespace a::b { template <typename, typename> struct pair { struct inner; }; enum mode { one = 1 }; }
		namespace std { template <typename...> struct tuple; }
		template <typename...> __global__ void k(int *out) { *out = 5; }
		template <long, unsigned, char, a::b::mode> __global__ void values(int *out) { *out = 5; }
		using same = a::b::pair<const char *, const char *>;
		template __global__ void k<>(int *);
		template __global__ void k<same, same *, same::inner, a::b::pair<same, const char>>(int *);
		template __global__ void k<std::tuple<>, std::tuple<float4, int2, _Float16>, float4 &>(int *);
		template __global__ void k<const volatile unsigned long long *const, const volatile unsigned long long>(int *);
		template __global__ void values<-7, 4000000000, 'a', a::b::one>(int *);
		template <typename> __global__ void odd(int *out) { *out = 6; }
		template __global__ void odd<int (*)(float)>(int *);
	END
	"$cc" --gpu gfx1102 k.hip -o k.co
	llvm-nm --dynamic --just-symbol-name k.co | sed -n '/odd/d; s/\.kd$//p' |
		llvm-cxxfilt --no-params >names
	expect_equal "$(wc -l <names)" 5
	while read -r name; do
		load 0 file k.co "$name"
	done <names
	load 0 file k.co odd
	expect_equal "$output" 6
	load 1 file k.co absent
	expect_output 'odd<...>'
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
