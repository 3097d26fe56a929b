#!/usr/bin/env bash
# What a kernel prints under hsalite run, when standard output is closed, full or not being read.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

direct=$kernels/tools-output.co
buffered=$kernels/tools-output-buffered.co

# redirected REDIRECTION ARG...: hsalite with that redirection. A hang gives 124.
redirected() {
	timeout 30 hsalite-sim -- sh -c "exec hsalite \"\$@\" $1" - "${@:2}"
}

test_a_closed_pipe_ends_an_endless_kernel() {
	expect_status 1 redirected '>&3' run "$direct" endless 3> >(head -c 1 >/dev/null)
	expect_output "kernel endless to standard output" "Broken pipe"
	expect_no_output "not finished"
}

test_lost_text_fails_the_run_and_keeps_the_old_files() {
	local file
	printf old >kept
	for file in "$direct" "$buffered"; do
		expect_status 1 redirected '>/dev/full' run "$file" print_and_store inout:kept
		expect_output "standard output" "No space left"
		expect_status 1 redirected '<&- >&-' run "$file" print_and_store inout:kept
		expect_output "standard output" "Bad file descriptor"
		expect_equal "$(<kept)" old
	done
}

test_no_file_takes_the_place_of_a_closed_stream() {
	HSALITE_TRACE=report.json expect_status 1 redirected '>&-' run "$direct" long_lines
	expect_json type array
	expect_status 1 redirected '>&-' run "$direct" store_twice out:/dev/stdout:1 out:other:1
	expect_output "cannot write /dev/stdout: Bad file descriptor"
	expect_status 1 redirected '<&-' run "$direct" store_twice in:/dev/stdin out:other:1
	expect_status 0 redirected '>&-' run "$direct" store_twice out:one:1 out:other:1
	expect_status 0 redirected '>&-' exec test ! -e /dev/fd/1
}

test_help_that_cannot_be_written_fails() {
	expect_status 1 redirected '>/dev/full' run --help
}

test_timeout_works_while_the_reader_is_stalled() {
	mkfifo stalled
	exec 3<>stalled
	expect_status 1 redirected '>&3' run "$direct" endless --timeout 1
	expect_output "reader has stalled"
	expect_status 1 redirected '>&3' run "$buffered" long_lines --timeout 3
	expect_output "reader has stalled"
	expect_status 1 redirected '>&3 2>&3' run "$direct" endless --timeout 0.2
}

test_a_slow_reader_gets_all_of_the_text() {
	expect_equal "$(simulated run "$direct" long_lines --timeout 60 | { sleep 1 && wc -c; })" 400000
}

run_case "$@"
