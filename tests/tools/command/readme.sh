#!/usr/bin/env bash
# A new user's way through the README, with its very commands.
# shellcheck source=tests/tools/command/observed.sh
source "$(dirname -- "$0")/observed.sh"

# The README starts in a folder that has build/. Its block for a kernel of one's own ends in the
# debugger, and a comment there says what to type.
test_a_kernel_of_ones_own_gives_its_output_a_timeline_and_a_breakpoint() {
	awk '/^```/ { if (block ~ />hello.hip/) printf "%s", block; block = ""; next }
		{ block = block $0 "\n" }' "$repository/README.md" >steps.sh
	sed -n 's/.*# then type: //p' steps.sh | sed 's/, /\n/g' >typed.txt
	ln -s "$build" build
	PATH=${PATH#"$HSALITE_TEST_BIN:"} expect_status 0 bash -e steps.sh <typed.txt
	expect_in_order "lane "{0..3} "Breakpoint 1, wave 1, hello at hello.hip:1" "0 1 2 3" \
		"exited with status 0"
	mv hello.json report.json
	expect_equal "$(spans gpu launch)" hello
}

run_case "$@"
