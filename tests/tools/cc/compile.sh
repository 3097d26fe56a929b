#!/usr/bin/env bash
# What hsalite-cc makes of each language and option, and what it says when it cannot.
# shellcheck source=tests/tools/cc/objects.sh
source "$(dirname -- "$0")/objects.sh"

test_hip_needs_no_hip_headers_on_gfx906() {
	compile_everything --gpu gfx906
	expect_output amdhsa--gfx906 'ABI Version: 3' '.wavefront_size: 64'
}

test_hip_needs_no_hip_headers_on_gfx1102() {
	compile_everything --gpu gfx1102
	expect_output amdhsa--gfx1102 '.wavefront_size: 32'
}

# pose_as MAJOR: our clang and its linker get that version's names, and answer to it.
pose_as() {
	local tool
	for tool in clang ld.lld; do
		cat >"$tool-$1" <<-END
			#!/bin/sh
			[ "\$1" != --version ] || exec echo clang version $1.1.0
			exec $HSALITE_TEST_LLVM/$tool "\$@"
		END
		chmod +x "$tool-$1"
	done
}

test_only_clang_21_on_gfx11_is_kept_from_true_16_bit_registers() {
	local PATH=$PWD:$PATH
	write_small
	pose_as 21
	pose_as 22
	expect_status 0 "$cc" --show-commands --clang clang-21 --gpu gfx1100 small.hip -o out.co
	expect_output '-Xclang -target-feature -Xclang -real-true16'
	expect_status 0 "$cc" --show-commands --clang clang-21 --gpu gfx906 -S small.hip -o out.s
	expect_no_output true16
	expect_status 0 "$cc" --show-commands --clang clang-22 --gpu gfx1100 -S small.hip -o out.s
	expect_no_output true16
}

test_hip_prints_when_freestanding() {
	compile_everything -ffreestanding
}

test_the_c_headers_have_their_cpp_names() {
	printf '#include <%s>\n' c{assert,math,stddef,stdint,stdio,stdlib,string} >k.hip
	cat >>k.hip <<-'END'
		extern "C" __global__ void k(std::uint32_t *out, std::size_t size, float x)
		{
			static_assert(sizeof(std::sqrt(x)) == sizeof(float));
			std::memset(out, 0, size);
			std::printf("%f\n", std::sqrt(x));
		}
	END
	compile -Wall -Werror k.hip
	expect_output ' k.kd' hidden_hostcall_buffer
}

test_opencl_printf_that_the_compiler_gets_wrong_is_warned_of() {
	cat >k.cl <<-'END'
		kernel void k(int n)
		{
			printf("%s %d\n", "four", n);
			printf("%v2d 5%% %s %s %d\n", (int2)(1, 2), "odd", "a, \n", n);
			printf("%F: %d\n", 1.5F, n);
			printf("right %d %s\n", n, "last");
			printf("right %s %s %p %d 5%%F\n", "five!", "", "text", n);
		}
	END
	expect_status 0 "$cc" k.cl -o out.co
	expect_output 'k.cl: printf("%s %d\n")' 'end of "four"' 'end of "a, \n"'
	if (($(llvm_version) < 21)); then
		expect_output 'each %F and %A'
		expect_equal "$(grep -c 'wrong line' <<<"$output")" 3
	else
		expect_equal "$(grep -c 'wrong line' <<<"$output")" 2
	fi
	expect_no_output right
}

test_v3_is_built_by_clang_15_with_xnack_off() {
	has_clang_15 || skip "there is no clang-15"
	compile_everything --gpu gfx906 -mcode-object-version=3
	expect_output 'ABI Version: 1' 'Flags: 0x22F'
	write_small
	compile --gpu gfx900 -mcode-object-version=3 small.hip
	expect_output 'Flags: 0x2C'
	compile --gpu gfx906:xnack+:sramecc- -mcode-object-version=3 small.hip
	expect_output 'Flags: 0x12F'
}

test_versions_4_to_6_reach_the_elf_header() {
	local version
	write_small
	for version in 4 5 6; do
		compile --gpu gfx1102 "-mcode-object-version=$version" small.hip
		expect_output "ABI Version: $((version - 2))"
	done
}

test_target_may_have_features_or_be_generic() {
	write_small
	compile --gpu gfx906:sramecc+:xnack- small.hip
	expect_output 'Flags: 0xE2F'
	compile --gpu=gfx11-generic small.hip
	expect_output 'Flags: 0x1000054' 'ABI Version: 4'
}

test_wave64_changes_the_kernel_and_warp_size() {
	write_small
	compile --gpu gfx1102 -mwavefrontsize64 small.hip
	expect_output '.wavefront_size: 64'
	expect_status 0 "$cc" --gpu gfx1102 -mwavefrontsize64 -S small.hip -o -
	[[ $output =~ v_(dual_)?mov_b32(_e32)?\ v[0-9]+,\ 64 ]] || failed "warpSize is not 64: $output"
}

test_optimises_unless_given_o0_and_keeps_lines_with_g() {
	write_small
	compile small.hip
	expect_output '.private_segment_fixed_size: 0'
	compile -O0 -g small.hip
	expect_no_output '.private_segment_fixed_size: 0'
	expect_status 0 llvm-dwarfdump --debug-line out.co
	expect_output small.hip
}

test_buffered_printf_makes_no_host_call() {
	echo 'extern "C" __global__ void k() { printf("lane %u", threadIdx.x); }' >k.cpp
	compile -mprintf-kind=buffered k.cpp
	expect_output hidden_printf_buffer 'lane %u'
	expect_no_output hidden_hostcall_buffer
}

test_opencl_and_c_kernels_are_exported_and_print() {
	local source optimisation
	for source in prints.cl prints.c; do
		for optimisation in -O2 -O0; do
			compile "$optimisation" "$kernels/$source"
			expect_output hidden_printf_buffer '%d %f'
			grep -q 'GLOBAL.* prints\.kd' <<<"$output" || failed "not exported: $output"
		done
	done
	grep -q 'GLOBAL.* counter' <<<"$output" || failed "not exported: $output"
}

test_printf_that_the_compiler_would_drop_is_refused() {
	expect_status 1 "$cc" -ffreestanding "$kernels/prints.c" -o out.co
	expect_output @printf
	has_clang_15 || return 0
	expect_status 1 "$cc" -mcode-object-version=3 "$kernels/prints.cl" -o out.co
	expect_output 'clang 15 cannot compile printf'
}

test_assembly_is_assembled_and_linked() {
	printf '.globl entry\n.type entry,@function\nentry: s_endpgm\n' >k.s
	compile --gpu gfx906 k.s
	expect_output ' entry' gfx906
}

test_llvm_ir_gets_the_device_library_and_an_object_is_linked() {
	echo 'float __ocml_sin_f32(float);
		__attribute__((amdgpu_kernel)) void k(float *x) { *x = __ocml_sin_f32(*x); }' >k.c
	clang --target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -fvisibility=protected \
		-c -emit-llvm k.c -o k.bc
	expect_status 0 "$cc" --gpu gfx906 -c k.bc -o k.o
	compile k.o
	expect_output ' k.kd' gfx906
	expect_no_output __ocml_sin_f32
	expect_status 2 "$cc" -S k.o -o k.s
	expect_output 'an object already'
}

test_undefined_symbols_fail_unless_allowed() {
	echo 'extern int outside; __attribute__((amdgpu_kernel)) void k(void) { outside = 1; }' >k.c
	expect_status 1 "$cc" k.c -o out.co
	expect_output 'undefined symbol: outside'
	compile -Wl,-z,undefs k.c
	expect_output 'UND outside'
}

test_options_with_a_separate_value_reach_clang() {
	mkdir 'my headers'
	echo '#define NAME from_header' >'my headers/name.h'
	printf '#include "name.h"\n__device__ int NAME, OTHER;\n' >k.txt
	compile -I 'my headers' -D OTHER=from_option -x hip k.txt
	expect_output from_header from_option
}

test_shown_commands_can_be_pasted_whatever_the_paths() {
	local source=$'it\'s a "$(kernel)"\n.hip'
	write_small
	mv small.hip "$source"
	mkdir 'temporary files'
	TMPDIR="$PWD/temporary files" "$cc" --show-commands "$source" -o 'the object.co' >commands
	mv 'the object.co' first.co
	bash -e commands
	cmp first.co 'the object.co'
	rmdir 'temporary files'
}

test_failed_compile_leaves_nothing_behind() {
	echo 'no kernel' >bad.hip
	mkdir temporary
	TMPDIR=$PWD/temporary expect_status 1 "$cc" bad.hip -o out.co
	expect_output 'bad.hip:1:1: error'
	rmdir temporary
	[[ ! -e out.co ]]
}

test_support_files_are_found_in_a_moved_prefix_through_a_link() {
	mkdir -p 'moved prefix'/{bin,share}
	cp "$cc" 'moved prefix/bin'
	ln -s 'moved prefix/bin/hsalite-cc' link
	write_small
	expect_status 1 ./link small.hip -o out.co
	expect_output 'cannot find share/hsalite/cc'
	cp -r "$HSALITE_TEST_BIN/../share/hsalite" 'moved prefix/share'
	cc=./link compile small.hip
}

test_missing_tools_are_named_with_their_package() {
	write_small
	provide_programs bash readlink mktemp rm
	export ROCM_PATH=$PWD
	PATH=$PWD/path expect_status 1 "$cc" small.hip -o out.co
	expect_output 'no clang 19 or newer' "Debian's clang-19"
	PATH=$PWD/path expect_status 1 "$cc" -mcode-object-version=3 small.hip -o out.co
	expect_output "Debian's clang-15 and lld-15"
	HSALITE_CLANG=my-clang expect_status 1 "$cc" small.hip -o out.co
	expect_output 'cannot run the compiler my-clang'
	expect_status 1 "$cc" --clang true small.hip -o out.co
	expect_output 'true is not a clang'
	expect_status 1 "$cc" --device-libs nowhere small.hip -o out.co
	expect_output 'in nowhere' "Debian's rocm-device-libs"
}

test_tools_that_are_too_old_are_passed_over() {
	provide_programs bash readlink
	mock clang 'echo "clang version 14.0.6"'
	mock ld.lld 'echo "LLD 14.0.6"'
	ROCM_PATH=$PWD PATH=$PWD/path expect_status 1 "$cc" --which clang
	mock clang 'echo "clang version 20.1.0"'
	PATH=$PWD/path expect_status 1 "$cc" --which linker
	expect_output "Debian's lld-20"
	mock ld.lld 'echo "LLD 20.1.0"'
	PATH=$PWD/path expect_status 0 "$cc" --which linker
}

test_a_mask_that_is_narrower_than_the_wave_is_refused() {
	echo '__global__ void k(int *out) { *out = __ballot_sync(0xffffffff, *out); }' >k.hip
	expect_status 0 "$cc" --gpu gfx1102 -S k.hip -o out.s
	expect_status 1 "$cc" --gpu gfx906 -S k.hip -o out.s
	expect_output 'its mask needs 64 bits'
}

test_host_code_is_pointed_to_program() {
	expect_status 1 "$cc" "$repository/tests/tools/cc/programs/square.cpp" -o out.co
	expect_output 'square.cpp has host code' 'add --program'
	write_small
	echo 'int main() {}' >>small.hip
	expect_status 0 "$cc" -S small.hip -o out.s
	expect_output 'add --program'
	echo 'no kernel' >bad.hip
	expect_status 1 "$cc" bad.hip -o out.co
	expect_no_output --program
}

test_wrong_usage_is_explained() {
	write_small
	expect_status 0 "$cc" --help
	expect_output Example:
	expect_status 2 "$cc" small.hip
	expect_output '-o FILE'
	expect_status 2 "$cc" small.hip -o
	expect_output '-o needs a value'
	expect_status 2 "$cc" small.hip small.hip -o out.co
	expect_output 'one source at a time' 'add --program'
	expect_status 2 "$cc" small.hip -o ./small.hip
	expect_output overwrite
	expect_status 2 "$cc" --gpu sm_80 small.hip -o out.co
	expect_output 'sm_80 is no GPU target'
	expect_status 2 "$cc" -mcode-object-version=2 small.hip -o out.co
	expect_output '3 to 6'
	expect_status 2 "$cc" --gpu gfx9-generic -mcode-object-version=5 small.hip -o out.co
	expect_output 'needs code object version 6'
	expect_status 1 "$cc" $'absent\e[2J.hip' -o out.co
	expect_output 'cannot read absent?[2J.hip'
	touch kernel.rs
	expect_status 2 "$cc" kernel.rs -o out.co
	expect_output 'cannot tell the language'
}

run_case "$@"
