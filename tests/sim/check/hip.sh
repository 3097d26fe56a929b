#!/usr/bin/env bash
# The checks on an unmodified HIP program. The arguments are that program and the peers' prefix.
# shellcheck source=tests/sim/check/findings.sh
source "$(dirname -- "$0")/findings.sh"

program=("$HSALITE_TEST_BIN/hsalite" exec -- "$2")
increment=('kernel=increment(char*, int)' "line=$(line_of program.hip increment)")

test_a_right_program_has_no_finding() {
	check 0 "${program[@]}" right
	expect_clean
}

test_hip_hides_no_overrun_of_one_byte() {
	local kind
	check 125 "${program[@]}" device
	expect_finding kind=out-of-bounds "${increment[@]}" 'block=[1,0,0]' 'thread=[37,0,0]' \
		buffer.size=101 buffer.offset=101 "buffer.allocated.line=$(line_of program.hip malloc)"
	for kind in pinned managed pool; do
		check 125 "${program[@]}" "$kind"
		expect_finding kind=out-of-bounds "${increment[@]}" buffer.size=100 buffer.offset=100
	done
}

test_pointers_that_the_gpu_cannot_use_are_found() {
	check 125 "${program[@]}" freed
	expect_finding kind=use-after-free "${increment[@]}" \
		"buffer.freed.line=$(line_of program.hip free)"
	check 125 "${program[@]}" host
	expect_finding kind=host-pointer "${increment[@]}"
	expect_output 'the program goes on'
}

test_what_was_never_written_is_found() {
	local copy
	check 125 "${program[@]}" unwritten
	expect_finding kind=uninitialised "${increment[@]}" buffer.offset=96 count=4
	check 125 "${program[@]}" counter
	expect_finding kind=uninitialised "file=$here/program.hip" "line=$(line_of program.hip count)"
	for copy in copy later; do
		check 125 "${program[@]}" "$copy"
		expect_finding kind=unwritten-result "line=$(line_of program.hip "$copy")" buffer.offset=396
	done
}

test_only_the_programs_own_buffers_are_leaks() {
	check 0 "${program[@]}" leak
	expect_finding kind=leak "line=$(line_of program.hip leak)" count=1
	expect_output '12345 bytes'
}

test_the_report_in_the_docs_is_real() {
	local page fence='```'
	sed -n "/^${fence}cpp$/,/^$fence$/p" "$repository/docs/check.md" | grep -v "^$fence" >scale.hip
	"$HSALITE_TEST_BIN/hsalite-cc" --program --hip "$2" --gpu gfx1102 -g scale.hip -o scale
	expect_status 125 "$sim" --check -- ./scale
	for page in README.md docs/check.md; do
		[[ $(<"$repository/$page") == *"$output"* ]] || failed "$page does not show: $output"
	done
}

test_the_checks_work_on_amds_runtime() {
	program=(env "LD_LIBRARY_PATH=$2/lib" "$1")
	check 0 "${program[@]}" right
	expect_clean
	check 125 "${program[@]}" device
	expect_finding kind=out-of-bounds "${increment[@]}" buffer.offset=101
	check 125 "${program[@]}" freed
	expect_finding kind=use-after-free "${increment[@]}"
}

run_case "$@"
