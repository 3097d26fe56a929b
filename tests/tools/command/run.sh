#!/usr/bin/env bash
# hsalite run: its options, its arguments and its refusals.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

hello=$kernels/tools-hello.co
arguments=$kernels/tools-arguments.co

test_every_command_has_help_with_an_example() {
	local name names
	expect_status 0 hsalite --help
	names=$(awk '/^  [a-z]+  / { print $1 }' <<<"$output" | xargs)
	[[ $names == *run*bandwidth* ]] || failed "the commands are: $names"
	for name in $names; do
		expect_status 0 hsalite "$name" --help
		expect_output "usage: hsalite $name" Example:
		expect_refusal 2 hsalite "$name" --no-such-option
		expect_output "--no-such-option is not an option"
	done
	expect_status 2 hsalite
	expect_refusal 2 hsalite launch
	expect_equal "$(hsalite --version)" \
		"hsalite $(sed -n 's/^project(hsalite VERSION \([0-9.]*\).*/\1/p' "$repository/CMakeLists.txt")"
}

test_without_atomics_printf_is_refused_and_its_neighbour_runs() {
	expect_refusal 1 simulated --no-pcie-atomics -- run "$hello" hello
	expect_output "launch hello" "GPU 0 (gfx1102, 0000:03:00.0)" "PCIe atomics"
	expect_equal "$(wc -l <<<"$output")" 1
	expect_status 0 simulated --no-pcie-atomics --small-bar -- \
		run "$hello" quiet --grid 3 --block 3 out:out:16
	expect_equal "$output" ""
	expect_equal "$(numbers d4 out)" "10 11 12 0"
}

test_options_go_anywhere_and_in_either_form() {
	expect_status 0 simulated run --grid=8,2 "$hello" --block 4 sizes.kd --timeout=60 -- i32:1
	expect_equal "$output" "1: blocks of 4 1 1, and 2 2 1 of them"
}

test_a_grid_that_seems_to_count_blocks_is_warned_of() {
	expect_status 0 simulated run "$hello" quiet --grid 2 --block 64 out:out:12
	expect_output "only 2 of a block's 64 run in x" "give 128"
	expect_equal "$(numbers d4 out)" "10 11 0"
}

test_a_file_without_a_kernel_may_be_meant_as_a_program() {
	expect_refusal 2 hsalite run ./program
	expect_output "hsalite inspect" "hsalite exec -- PROGRAM"
	expect_refusal 2 hsalite debug ./program
	expect_output "hsalite debug -- PROGRAM"
}

test_device_chooses_the_gpu() {
	local two=(--gpu gfx1102 --gpu gfx906 --)
	expect_status 0 simulated "${two[@]}" run "$gfx906/tools-hello.co" sizes i32:1 --device 1
	expect_output "blocks of 1 1 1"
	expect_refusal 1 simulated "${two[@]}" run "$hello" hello --device 2
	expect_output "cannot open GPU 2"
}

test_floats_structs_and_null_arrive() {
	simulated run "$arguments" floats out:out:24 f16:-0.25 f32:1.5e3 f64:0x1p-2
	expect_equal "$(numbers f8 out)" "-0.25 1500 0.25"
	simulated run "$arguments" others out:out:16 bytes:01000000FFffffff00010000 null
	expect_equal "$(numbers d4 out)" "1 -1 256 1"
	: >empty
	simulated run "$arguments" others out:out:1K bytes:000000000000000000000000 in:empty
	cmp out <(head -c 1024 /dev/zero)
}

test_lds_is_given_by_option_or_by_argument() {
	printf stressed >"a:b c"
	simulated run "$arguments" reverse --grid 8 --block 8 --lds 8 "inout:a:b c"
	expect_equal "$(<"a:b c")" desserts
	simulated run "$kernels/tools-typed.co" scale --grid 4 --block 4 "out:a:b c:16" lds:16 f32:2
	expect_equal "$(numbers d4 "a:b c")" "6 4 2 0"
	expect_refusal 1 simulated run "$arguments" reverse --lds 1M null
	expect_output LDS
}

test_a_kernel_without_metadata_gets_packed_arguments() {
	simulated --gpu gfx906 -- run "$gfx906/tools-bare.co" bare u32:77 out:out:4
	expect_equal "$(numbers d4 out)" 77
}

test_pipes_serve_as_files() {
	printf aa >text
	simulated run <(cat "$arguments") shift --grid 2 --block 2 in:/dev/stdin inout:text <<<12
	expect_equal "$(<text)" bc
	expect_equal "$(simulated run "$hello" quiet out:/dev/stdout:4 | numbers d4 -)" 10
}

test_malformed_words_are_wrong_usage() {
	local word
	for word in 5 int:5 nullx i32: i32:1.5 i32:1x "i32: 1" i8:128 i8:-129 u8:256 u32:-1 \
		i32:0xffffffff i64:9223372036854775808 u64:18446744073709551616 f32: f32:1,5 f32:1e39 \
		f32:1e-60 f64:1e999 f16:70000 bytes: bytes:123 bytes:0x12 in: out:file out::4 out:file:0 \
		out:file:4x out:file:99999999999G lds:-1 --grid=0 --grid=4294967296 --grid=1,2,3,4 \
		--grid=4x4 '--block=1,' --block= --device=-1 --lds=4G --timeout=0 --timeout=nan --grid; do
		expect_refusal 2 hsalite run "$hello" hello "$word"
	done
	expect_refusal 2 hsalite run "$hello" hello i8:128
	expect_output '"i8:128"' "from -128 to 127"
	expect_refusal 2 hsalite run "$hello"
}

test_wrong_arguments_are_shown_beside_the_signature() {
	local zeros=bytes:000000000000000000000000
	expect_refusal 1 simulated run "$arguments" others null
	expect_output "takes 3 arguments and was given 1" "others(pointer, 12-byte value, pointer)"
	expect_refusal 1 simulated run "$arguments" others null i32:1 null
	expect_output '"i32:1" as argument 2' "too narrow" "12-byte value"
	expect_refusal 1 simulated run "$arguments" others null $zeros u64:0
	expect_output "argument 3" "wants a pointer"
	expect_refusal 1 simulated run "$arguments" floats null f16:1 out:out:8 f64:1
	expect_output "argument 3" "wants a value"
	expect_refusal 1 simulated run "$kernels/tools-typed.co" scale null u32:16 i32:2
	expect_output lds:BYTES floating-point "factor: 4-byte value [float]"
	[[ ! -e out ]] || failed "a refused launch made a file"
}

test_integers_and_floats_are_told_apart_by_the_name_or_the_dwarf() {
	local case run
	for case in numbers:mangled numbers-g:plain; do
		run=(simulated run "$kernels/tools-${case%:*}.co" "${case#*:}" out:out:4)
		expect_refusal 1 "${run[@]}" i32:2 null f32:3
		expect_in_order "argument 2" floating-point "argument 4" "an integer"
		"${run[@]}" f32:1.5 null u32:3
		expect_equal "$(numbers f4 out)" 4.5
		"${run[@]}" bytes:00000040 null i32:3
		expect_equal "$(numbers f4 out)" 6
	done
}

test_bad_files_and_kernels_are_explained() {
	head -c 1000 "$hello" >short.co
	expect_refusal 1 simulated run short.co hello
	expect_output short.co truncated
	expect_refusal 1 simulated run "$gfx906/tools-hello.co" hello
	expect_output gfx906 gfx1102
	expect_refusal 1 simulated run "$hello" $'hullo\e[2J'
	expect_output 'no kernel named hullo\x1b[2J' "  hello" "  sizes" "  quiet"
	expect_refusal 1 simulated run absent.co hello
	expect_output absent.co "No such file"
	expect_refusal 1 simulated run . hello
	expect_output "Is a directory"
}

test_a_missing_or_forbidden_driver_is_explained() {
	expect_refusal 1 simulated --deny kfd=ENOENT -- run "$hello" hello
	expect_output /dev/kfd "No such file" "amdgpu driver" hsalite-sim
	expect_refusal 1 simulated --deny kfd=EACCES -- run "$hello" hello
	expect_output /dev/kfd "Permission denied" usermod
	expect_no_output hsalite-sim
}

test_a_failed_kernel_writes_no_file() {
	printf old >kept
	expect_refusal 1 simulated run "$arguments" traps inout:kept
	expect_output traps
	expect_refusal 1 simulated run "$arguments" traps out:kept:1
	expect_refusal 1 simulated run "$arguments" traps out:new:1
	expect_equal "$(<kept)" old
	[[ ! -e new ]] || failed "a failed launch made a file"
	expect_refusal 1 simulated run "$hello" quiet null
	expect_output "memory fault"
}

# In a plain program, the block that the buffer shares with others hides the mistake.
test_a_use_after_free_faults_under_run_and_debug() {
	local file=$kernels/tools-stale.co program=$build/tests/tools-stale-buffer
	export HSALITE_BUFFER_CACHE=1
	ulimit -c 0
	expect_equal "$(hsalite-sim -- "$build/tests/tools-load-module" file "$file" stale)" 7
	expect_refusal 1 simulated run "$file" stale out:out:4
	expect_output "memory fault" freed
	expect_status 1 simulated debug "$file" stale out:out:4 <<<$'run\ncontinue'
	expect_output "memory fault" freed

	simulated exec "$program" "$file" abort
	expect_status 134 simulated debug -- "$program" "$file" abort <<<$'run\ncontinue'
	expect_output "memory fault" freed
	expect_status 1 simulated debug -- "$program" "$file" ignore <<<$'run\ncontinue'
	expect_output freed "status 0 in spite of a memory fault"
}

# The kernel would never end, so any other message means that it was not launched.
test_unusable_buffers_are_found_before_the_launch() {
	expect_refusal 1 simulated run "$arguments" spins out:no/folder:4
	expect_output "cannot write no/folder"
	expect_refusal 1 simulated run "$arguments" spins out:.:4
	expect_output "Is a directory"
	expect_refusal 1 simulated run "$arguments" spins inout:absent
	expect_output "cannot open absent"
	expect_refusal 1 simulated run "$arguments" spins out:large:900G
	expect_output out:large:900G
	expect_refusal 2 simulated run "$arguments" shift out:same:4 out:./same:4
	expect_output "same file"
	expect_equal "$(ls)" stdout.txt
}

test_deep_recursion_has_a_stack_and_an_overflow_is_shown() {
	local gpu
	simulated run "$kernels/tools-recursion.co" recurse --grid 128 --block 128 out:out:512 u32:200 u8:0
	expect_equal "$(numbers u4 out | tr ' ' '\n' | uniq | xargs)" "$((200 * 201 / 2)) $((201 * 202 / 2))"
	for gpu in gfx906 gfx1102; do
		local trapping=("$HSALITE_TEST_KERNELS/$gpu/tools-recursion.co" recurse null u32:200 u8:1)
		expect_refusal 1 simulated --gpu $gpu -- run "${trapping[@]}" --stack 1K
		expect_output "larger --stack"
		expect_status 0 simulated --gpu $gpu -- debug "${trapping[@]}" --stack 1K <<<run
		expect_output "Stack overflow: wave 1"
		expect_status 0 simulated --gpu $gpu -- debug "${trapping[@]}" <<<run
		expect_no_output overflow
	done
}

test_a_full_disk_fails_the_run() {
	expect_refusal 1 simulated run "$hello" quiet out:/dev/full:4
	expect_output "No space left"
	expect_status 1 hsalite-sim -- sh -c 'exec "$@" >/dev/full' - hsalite run "$hello" hello
	expect_output "standard output"
}

test_timeout_ends_an_endless_kernel() {
	expect_refusal 1 simulated run "$arguments" spins out:out:4 --timeout 0.2
	expect_output "spins" "not finished in 0.2 s"
	[[ ! -e out ]] || failed "an ended launch made a file"
}

run_case "$@"
