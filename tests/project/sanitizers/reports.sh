#!/usr/bin/env bash
# Planted bugs must fail a test, with a report that names their place.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

bugs=$2

# commit STATUS BUG: as a test that ignores both the program's output and its status.
commit() {
	expect_status "$1" env -u ASAN_OPTIONS -u UBSAN_OPTIONS -u TSAN_OPTIONS \
		"$repository/tests/support/sanitized" "$HSALITE_TEST_SANITIZER" \
		bash -c '"$@" &>/dev/null; true' - "$HSALITE_TEST_BIN/hsalite-sim" -- "$bugs" "$2"
}

test_a_planted_bug_fails_even_a_careless_test() {
	commit 0 none
	if [[ $HSALITE_TEST_SANITIZER == thread ]]; then
		commit 1 race
		expect_output 'data race' runtime/signal bugs.c
		return
	fi
	commit 1 overrun
	expect_output heap-buffer-overflow runtime/signal
	commit 1 overflow
	expect_output 'signed integer overflow' bugs.c
	commit 1 leak
	expect_output 'memory leaks' bugs.c
}

test_the_simulator_is_instrumented_too() {
	output=$(nm -D --undefined-only "$HSALITE_TEST_BIN/../lib/hsalite/libhsalite-sim.so")
	expect_output "__${HSALITE_TEST_SANITIZER:0:1}san_init"
}

run_case "$@"
