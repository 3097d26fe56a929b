#!/usr/bin/env bash
# What becomes of a finding: its words, its JSON and the exit status. The argument is the launcher.
# shellcheck source=tests/sim/check/findings.sh
source "$(dirname -- "$0")/findings.sh"

launcher=$2
code=$HSALITE_TEST_KERNELS/gfx1102/check-O2.co
hsalite=$HSALITE_TEST_BIN/hsalite

# compile FILE OPTION...: a kernel that writes one int past its argument, in the file's second line.
compile() {
	printf '%s\n' 'extern "C" __global__ void f(int *p)' '{ p[1] = 1; }' >"$1"
	"$HSALITE_TEST_BIN/hsalite-cc" --gpu gfx1102 "${@:2}" "$1" -o f.co
}

test_a_report_has_the_kernel_the_line_the_thread_and_the_buffer() {
	cd "$here"
	expect_status 125 "$sim" --check -- "$launcher" "$code" load_int freed
	expect_output "hsalite-sim: use after free in load_int
  kernels.hip:$(line_of kernels.hip load_int): thread (0, 0, 0) of block (0, 0, 0) reads 4 bytes of a buffer that has been freed.
  This is offset 0 of a buffer of 256 bytes, allocated by hsalite_allocate at launcher.c:$(line_of launcher.c allocate) and freed by hsa_memory_free at launcher.c:$(line_of launcher.c free)."
}

test_without_lines_a_report_has_the_symbol_and_says_why() {
	compile f.hip
	check 125 "$hsalite" run f.co f out:bytes:4
	expect_finding kernel=f function=f file=null line=null
	expect_output '  f+0x' 'compile it with -g'
}

test_places_beyond_the_thousandth_are_only_counted() {
	printf '%s\n' 'extern "C" __global__ void f(volatile int *p) {' '#pragma unroll' \
		'for (int i = 1; i <= 1003; i++) p[i] = i; }' >f.hip
	"$HSALITE_TEST_BIN/hsalite-cc" --gpu gfx1102 f.hip -o f.co
	check 125 "$hsalite" run f.co f out:bytes:4
	expect_output '3 more places are left out, beyond the first 1000'
	expect_equal "$(wc -l <findings.json)" 1000
}

test_a_file_name_stays_text() {
	local name=$'a"b\\\e[31m\xff\xc3\xa9.hip'
	compile "$name" -g
	check 125 "$hsalite" run f.co f out:bytes:4
	expect_finding "file=\"$PWD"'/a\"b\\\u001b[31m\ufffd\u00e9.hip"' line=2
	expect_output 'a"b\\x1b[31m\xff'$'\xc3\xa9.hip:2: '
}

test_json_without_a_file_takes_the_place_of_the_text() {
	expect_status 125 "$sim" --check --json -- "$launcher" "$code" load_byte null
	expect_no_output hsalite-sim:
	grep -v 'the program goes on' <<<"$output" >findings.json
	expect_finding kind=wild-pointer count=64
	expect_status 2 "$sim" --check --json=no/such/folder -- true
	expect_output 'cannot write findings to no/such/folder'
}

test_a_finding_outlives_a_crash_and_a_parent_that_succeeds() {
	check 125 "$launcher" "$code" store_byte aborting
	expect_finding kind=host-pointer count=64
	expect_output 'ended by a signal: Aborted'
	check 125 sh -c '"$@"; true' sh "$launcher" "$code" store_byte heap
	expect_finding kind=host-pointer
}

test_a_leak_is_a_note_and_no_child_repeats_it() {
	check 0 "$launcher" "$code" load_int leaked
	expect_finding kind=leak count=3 "line=$(line_of launcher.c allocate)"
	expect_output 'note: leak' '0 findings and 1 note:'
}

test_unwritten_memory_and_leaks_can_be_waived() {
	machine=(--waive uninitialised --waive leak)
	check 0 "$launcher" "$code" load_int uploaded 0
	expect_clean
	check 0 "$launcher" "$code" count_in_lds filled
	expect_clean
	check 0 "$launcher" "$code" load_int leaked
	expect_clean
	check 125 "$launcher" "$code" load_int freed
	expect_finding kind=use-after-free
}

test_a_broken_rule_has_its_line_without_check() {
	printf '%s\n' '__global__ void early(int *p) {' \
		'asm volatile("global_load_b32 v1, %0, off\n v_not_b32 v1, v1" :: "v"(p) : "v1"); }' >f.hip
	"$HSALITE_TEST_BIN/hsalite-cc" --gpu gfx1102 -g f.hip -o f.co
	expect_status 125 "$sim" --json=findings.json -- "$hsalite" run f.co early out:bytes:4
	expect_finding kind=broken-rule 'kernel=early(int*)' line=2 'thread=[0,0,0]'
	expect_output 'broken rule in early(int*)' 'f.hip:2: thread' '--waive waitcnt'
}

test_the_checks_work_on_other_machines() {
	local options
	for options in '--linux 6.1' --small-bar --no-pcie-atomics --64k-pages '--chaos 3'; do
		read -ra machine <<<"$options"
		check 125 "$launcher" "$code" load_int uploaded 252
		expect_finding kind=uninitialised kernel=load_int buffer.offset=252
		check 125 "$launcher" "$code" load_int freed
		expect_finding kind=use-after-free
	done
}

test_a_plain_run_loads_nothing_of_the_checks() {
	expect_status 0 "$sim" -- env LD_DEBUG=files "$launcher" "$code" load_int filled
	expect_output libhsalite-sim.so
	expect_no_output libhsalite-sim-hooks libhsalite-sim-symbols libdw
}

run_case "$@"
