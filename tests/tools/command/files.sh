#!/usr/bin/env bash
# Files and names as users have them: bundles, HIP programs and libraries, and C++ kernels.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

# stored_by GPU FILE KERNEL
stored_by() {
	simulated --gpu "$1" -- run "$2" "$3" out:out:4
	numbers d4 out
}

# A zlib stream is a header, the deflate data that gzip also makes, and an Adler-32 sum.
zlib() {
	printf '\x78\x9c'
	gzip -nc <"$1" | tail -c +11 | head -c -8
	printf '%b' "$(od -An -v -tu1 -w1 "$1" | awk '
		BEGIN { a = 1 }
		{ a = (a + $1) % 65521; b = (b + a) % 65521 }
		END { printf "\\x%02x\\x%02x\\x%02x\\x%02x", b / 256, b % 256, a / 256, a % 256 }')"
}

test_a_compressed_hip_program_library_or_object_gives_each_gpu_its_code() {
	local file
	for file in "$bundles"/{program,compressed.so,first.o}; do
		grep -q CCOB "$file"
		expect_equal "$(stored_by gfx906 "$file" built_for)" 906
		expect_equal "$(stored_by gfx1100 "$file" built_for)" 0
		expect_equal "$(stored_by gfx1102 "$file" built_for)" 1102
	done
	expect_refusal 1 simulated --gpu gfx90a -- run "$bundles/program" built_for null
	expect_output gfx906 gfx1100 gfx1102 --offload-arch=gfx90a
}

test_a_kernel_is_found_in_any_source_file_and_in_a_library() {
	expect_equal "$(stored_by gfx1102 "$bundles/program" second)" 2
	expect_equal "$(stored_by gfx906 "$bundles/library.so" second)" 2
}

test_generic_code_is_the_second_choice() {
	expect_equal "$(stored_by gfx1102 "$bundles/plain.hipfb" built_for)" 1102
	expect_equal "$(stored_by gfx1100 "$bundles/plain.hipfb" built_for)" 0
	expect_refusal 1 simulated --gpu gfx906 -- run "$bundles/plain.hipfb" built_for null
	expect_output plain.hipfb gfx11-generic gfx1102 "GPU is gfx906"
}

test_every_version_and_method_of_compression_opens() {
	local size
	expect_equal "$(stored_by gfx1102 "$bundles/compressed.hipfb" built_for)" 1102

	{ printf 'CCOB\1\0\0\0' && little_endian 4 "$(wc -c <"$bundles/plain.hipfb")" &&
		printf hashhash && zlib "$bundles/plain.hipfb"; } >v1-zlib
	clang-offload-bundler --list --type=o --input=v1-zlib >listed.txt # LLVM accepts it too
	expect_equal "$(stored_by gfx1102 v1-zlib built_for)" 1102

	# Version 3 differs from clang 19's version 2 in the width of the sizes.
	size=$(od -An -tu4 -j12 -N4 "$bundles/compressed.hipfb")
	{ printf 'CCOB\3\0\1\0' && little_endian 8 $(($(wc -c <"$bundles/compressed.hipfb") + 8)) &&
		little_endian 8 "$size" && tail -c +17 "$bundles/compressed.hipfb"; } >v3-zstd
	expect_equal "$(stored_by gfx1102 v3-zstd built_for)" 1102
}

test_launch_h_takes_plain_bundles_and_libraries() {
	local way
	for way in file memory; do
		local load=("$build/tests/tools-load-module" "$way")
		expect_equal "$(hsalite-sim -- "${load[@]}" "$bundles/plain.hipfb" built_for)" 1102
		expect_equal "$(hsalite-sim --gpu gfx906 -- "${load[@]}" "$bundles/library.so" second)" 2
		expect_status 1 hsalite-sim --gpu gfx1100 -- "${load[@]}" "$bundles/library.so" second
		expect_output gfx906 gfx1102 "GPU is gfx1100"
		expect_status 1 hsalite-sim -- "${load[@]}" "$bundles/program" second
		expect_output compressed "hsalite run"
		cat "$bundles/plain.hipfb" "$bundles/plain.hipfb" >two
		expect_status 1 hsalite-sim -- "${load[@]}" two built_for
		expect_output "2 source files" -fgpu-rdc
	done
}

test_damaged_compression_is_refused() {
	local size
	for size in 5 20 24 100; do
		head -c $size "$bundles/compressed.hipfb" >short
		expect_refusal 1 hsalite inspect short
		expect_output "truncated or damaged"
	done
	cp "$bundles/compressed.hipfb" newer
	patch newer 4 '\x09'
	expect_refusal 1 hsalite inspect newer
	expect_output "version 9" --offload-compress
}

test_a_cpp_kernel_is_found_by_any_clear_part_of_its_name() {
	local name file=$bundles/program
	for name in answer math::answer 'math::answer(int *)' _ZN4math6answerEPi{,.kd}; do
		expect_equal "$(stored_by gfx1102 "$file" "$name")" 42
	done
	expect_equal "$(stored_by gfx1102 "$file" 'size_of<char>')" 1
	expect_equal "$(stored_by gfx1102 "$file" 'void math::size_of<unsigned long>(int*)')" 8

	expect_refusal 1 simulated run "$file" size_of null
	expect_output "more than one" "size_of<char>" "size_of<unsigned long>"
	expect_no_output answer
	for name in answ nswer math int char ''; do
		expect_refusal 1 hsalite inspect "$file" "$name"
		expect_output "no kernel named" "_ZN4math6answerEPi, which is math::answer(int*)" second
	done
}

test_kernels_of_one_name_are_refused_until_one_is_chosen() {
	local number
	for number in 1 2; do
		cat >part$number.hip <<-END
			#define __global__ __attribute__((global))
			struct dim3 { unsigned x, y, z; };
			extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct stream *);
			static __global__ void local(int *out) { *out = ${number}00; }
			template <int N> __global__ void shared(int *out) { *out = N; }
			void *uses${number}[] = { (void *)local, (void *)shared<7> };
		END
		clang -nogpuinc -nogpulib -g -O2 -fPIC -w --offload-arch=gfx1102 -c part$number.hip
	done
	clang -shared part1.o part2.o -o both.so

	for number in '' @3; do
		expect_refusal 1 simulated run both.so "local$number" out:out:4
		expect_in_order "which kernel local" local@1 part1.hip:4 local@2 part2.hip:4
	done
	expect_equal "$(stored_by gfx1102 both.so local@1)" 100
	expect_equal "$(stored_by gfx1102 both.so _ZL5localPi@2)" 200
	expect_equal "$(stored_by gfx1102 both.so shared)" 7
	expect_equal "$(hsalite inspect both.so local | grep -c 'kernel _ZL5local')" 2
	expect_status 0 hsalite inspect both.so local@2 --disassemble
	expect_output 0xc8
	expect_no_output 0x64
}

# Each level of the name is a pair of the level before, by reference.
test_a_name_that_explodes_when_demangled_stays_mangled() {
	local name=_Z1f1pIiiE level
	for level in {0..9} {A..Z}; do
		name+=S_IS${level}_S${level}_E
		[[ $level == [5Z] ]] || continue
		llvm-objcopy "--redefine-sym=bare.kd=$name.kd" "$gfx906/tools-bare.co" "$level.co"
	done
	simulated --gpu gfx906 -- run 5.co f u32:77 out:out:4
	expect_equal "$(numbers d4 out)" 77
	expect_status 0 hsalite inspect Z.co
	expect_output "kernel $name"
	expect_no_output "in C++"
	simulated --gpu gfx906 -- run Z.co "$name" u32:78 out:out:4
	expect_equal "$(numbers d4 out)" 78
	expect_status 0 simulated --gpu gfx906 -- debug Z.co "$name" u32:79 out:out:4 \
		<<<"break $name"$'\nrun\ncontinue'
	expect_output "wave 1, $name"
}

test_a_hidden_kernel_is_explained() {
	echo '__attribute__((amdgpu_kernel, visibility("hidden"))) void shy(void) {}' >hidden.c
	# clang 21 exports every kernel, whatever its visibility.
	echo '{ local: shy*; };' >hidden.map
	hsalite-cc -nogpulib -Wl,--version-script=hidden.map hidden.c -o hidden.co
	expect_refusal 1 hsalite inspect hidden.co shy
	expect_output "does not export it"
}

# expect_named FILE TEXT...: each command that takes a file says so of it.
expect_named() {
	local command
	for command in inspect run debug; do
		expect_refusal 1 simulated $command "$1" kernel </dev/null
		expect_output "cannot load $1: " "${@:2}"
	done
}

test_other_files_are_named_for_what_they_are() {
	: >empty
	expect_named empty "it is empty" hsalite-cc
	cp "$HSALITE_TEST_BIN/hsalite" host
	expect_named host "host program" hsalite-cc
	cp "$kernels/tools-hello.co" cubin
	patch cubin 18 '\xbe' # e_machine becomes EM_CUDA
	expect_named cubin NVIDIA hsalite-cc
	head -c 9000 "$bundles/program" >short
	expect_named short truncated
}

test_the_command_in_a_refusal_makes_the_file_loadable() {
	local case file options what remedy
	echo '__attribute__((amdgpu_kernel)) void kernel(int *out) { *out = 17; }' >k.c
	for case in "k.s|-S|assembly" "k.ll|-S -emit-llvm|text" "k.bc|-c -emit-llvm|bitcode" \
		"k.o|-c|relocatable object"; do
		IFS='|' read -r file options what <<<"$case"
		xargs clang --target=amdgcn-amd-amdhsa -mcpu=gfx1102 -nogpulib -O2 \
			-fvisibility=protected k.c -o "$file" <<<"$options"
		expect_named "$file" "$what"
		read -ra remedy < <(awk -F '`' '{ print $(NF - 1) }' <<<"$output" |
			sed -E "s/-o \w+/-o made.co/; s/TARGET/gfx1102/; s/SOURCE|FILE\S*/$file/")
		rm -f made.co
		"${remedy[@]}"
		expect_equal "$(stored_by gfx1102 made.co kernel)" 17
	done
}

run_case "$@"
