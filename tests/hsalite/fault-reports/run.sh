# shellcheck shell=bash
#
# What `hsalite run` says of a kernel that fails, on the GPU under test.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../tools/command/common.sh"

plain=$kernels/faults-plain.co
with_lines=$kernels/faults-lines.co
unoptimised=$kernels/faults-lines-O0.co
kernel_source=$repository/tests/hsalite/fault-reports/kernels/failing.hip

line_of() {
	printf 'failing.hip:%s\n' "$(grep -n "line of $1 " "$kernel_source" | cut -d: -f1)"
}

# The last line of the output ends in the place that the source marks.
expect_line_of() {
	[[ $output == *"/$(line_of "$1")" ]] || failed "no $(line_of "$1") at the end of: $output"
}

# trap_in FILE FUNCTION: its first s_trap as symbol+offset, according to LLVM, which cannot start with
# a sanitized simulator preloaded. After a failure the text is one that no report holds.
trap_in() {
	local listing start address
	listing=$(LD_PRELOAD='' llvm-objdump --disassemble-symbols="$2" "$1") ||
		{ echo "(llvm-objdump failed)" && return; }
	start=$(sed -n "s/ <$2>:\$//p" <<<"$listing")
	address=$(sed -n '/s_trap/{s|.*// \([0-9A-F]*\):.*|\1|p;q}' <<<"$listing")
	printf '%s+0x%x' "$2" $((16#$address - 16#$start))
}

has_traps_off() {
	[[ $HSALITE_TEST_TARGET == gfx110* ]]
}

# expect_exception ARG...: fails under Linux 6.1, which shows no wave. There it checks what is left:
# the cause, from the handler itself, or the advice where no wave enters the handler.
expect_exception() {
	if ! in_profile linux-6.1; then
		expect_refusal 1 hsalite run "$@"
		return
	fi
	if has_traps_off; then
		expect_refusal 1 hsalite run --timeout 0.2 "$@"
		expect_output "ending kernel $2" "Linux 6.5"
	else
		expect_refusal 1 hsalite run "$@"
		expect_output "kernel $2 failed" "has stopped: a wave "
	fi
	return 1
}

test_a_trap_names_its_kernel_wave_and_line() {
	local file wave=1
	[[ $HSALITE_TEST_TARGET == gfx9* ]] || wave=2
	for file in "$with_lines" "$unoptimised"; do
		expect_exception "$file" traps --grid 512,2 --block 128 || continue
		expect_output "kernel traps failed" "a wave trapped" "GPU 0 ($HSALITE_TEST_TARGET" \
			"group (2, 1, 0), wave $wave, active lanes 0x40:" "at $(trap_in "$file" traps)"
		expect_line_of traps
	done
}

test_a_trap_without_lines_names_its_kernel() {
	expect_exception "$plain" traps --grid 512,2 --block 128 || return 0
	expect_output "kernel traps failed" "a wave trapped"
	expect_no_output failing.hip
	if has_traps_off; then
		expect_output "waves were not read"
	else
		expect_output "active lanes 0x40:" "at $(trap_in "$plain" traps)"
	fi
}

test_the_line_of_abort_or_assert_is_the_callers() {
	if expect_exception "$with_lines" aborts; then
		expect_line_of aborts
	fi
	if in_profile no-pcie-atomics; then
		expect_refusal 1 hsalite run "$with_lines" asserts i32:0
		expect_output "PCIe atomics"
	elif ! in_profile linux-6.1; then
		expect_status 1 hsalite run "$with_lines" asserts i32:0
		expect_output "value == 1"
		expect_line_of asserts
	fi
}

test_a_trap_in_a_function_names_it_and_the_kernel() {
	expect_exception "$with_lines" calls i32:1 || return 0
	expect_output "in kernel calls" "at $(trap_in "$with_lines" callee)"
	expect_line_of callee
}

test_a_trap_in_a_function_has_a_backtrace() {
	local file
	for file in "$with_lines" "$unoptimised"; do
		expect_exception "$file" calls i32:1 || continue
		expect_output "#0 callee at /" "/$(line_of callee)"$'\n'"hsalite:   #1 calls at /" \
			"/$(line_of calls)"$'\n'
	done
}

test_an_illegal_instruction_is_reported_or_the_timeout_says_why_not() {
	if has_traps_off; then
		expect_refusal 1 hsalite run --timeout 0.2 "$plain" is_illegal
		expect_output "ending kernel is_illegal" "built with -g"
	fi
	expect_exception "$with_lines" is_illegal || return 0
	expect_output "illegal instruction at is_illegal+"
	expect_line_of is_illegal
}

test_an_address_outside_every_aperture_has_an_imprecise_position() {
	expect_exception "$with_lines" loads out:out:4 i64:0x40000000000000 || return 0
	expect_output "outside every aperture at or before loads+0x" "aperture at or before /"
	expect_line_of loads
}

test_debug_mode_does_not_change_a_run_that_succeeds() {
	expect_status 0 hsalite run "$with_lines" pauses --grid 3 --block 3 out:out:12
	expect_equal "$output" ""
	expect_equal "$(numbers d4 out)" "7 7 7"
}

# The wave has to start within the time, so a busy machine is given more.
test_a_timeout_says_where_a_wave_is() {
	local seconds
	for seconds in 0.2 2 20; do
		expect_refusal 1 hsalite run --timeout "$seconds" "$with_lines" spins
		expect_output "ending kernel spins" "hsalite debug"
		! in_profile linux-6.1 || return 0
		[[ $output != *"$(line_of spins)" ]] || break
	done
	expect_line_of spins
}

test_a_store_just_past_a_buffer_names_kernel_address_and_buffer() {
	local file size page buffer
	for file in "$plain" "$with_lines"; do
		for size in 4 4000 8192; do
			expect_refusal 1 hsalite run "$file" stores null "out:out:$size" "i64:$((size / 4))"
			expect_output "kernel stores" "is argument 2, \"out:out:$size\"" \
				"0 to 4095 bytes past the end of a $size-byte buffer"
			page=$(grep -oP 'memory fault in the page at \K0x\w+' <<<"$output")
			buffer=$(grep -oP 'the buffer at \K0x\w+' <<<"$output")
			expect_equal $((page - buffer)) "$size"
			[[ ! -e out ]] || failed "a failed launch made a file"
		done
	done
}

test_the_last_word_of_a_buffer_can_be_stored_to() {
	expect_status 0 hsalite run "$plain" stores null out:out:12 i64:2
	expect_equal "$(numbers d4 out)" "0 0 1"
}

test_a_buffer_of_any_size_comes_back_unchanged() {
	local size
	for size in 0 1 6 4095 4097; do
		head -c "$size" /dev/urandom >before
		cp before after
		expect_status 0 hsalite run "$plain" stores inout:after out:out:5 i64:0
		cmp before after
		expect_equal "$(numbers u1 out)" "1 0 0 0 0"
	done
}

test_a_store_beside_a_buffer_within_its_pages_fails_the_run() {
	expect_refusal 1 hsalite run "$plain" stores null out:out:40 i64:-4
	expect_output "kernel stores" "16 bytes before the start of the 40-byte buffer of argument 2"
	expect_refusal 1 hsalite run "$plain" stores null out:out:6 i64:1
	expect_output "0 bytes past the end of the 6-byte buffer"
	expect_refusal 1 hsalite run "$plain" stores null out:out:4096 i64:-1
	expect_output "1 to 4096 bytes before the start of a 4096-byte buffer" "is argument 2"
	[[ ! -e out ]] || failed "a failed launch made a file"
}

test_a_wave_that_survives_its_fault_gives_a_position() {
	expect_refusal 1 hsalite run "$with_lines" loads out:out:64 i64:16
	expect_output "kernel loads failed" "past the end of a 64-byte buffer"
	! in_profile linux-6.1 || return 0
	expect_output "memory fault at or before loads+0x" "memory fault at or before /"
	expect_line_of loads
}

run_case "$@"
