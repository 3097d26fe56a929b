#!/usr/bin/env bash
# The debugger inside an unmodified HIP program. It takes the folder of the built clients.
# shellcheck source=tests/tools/debugger/common.sh
source "$(dirname -- "$0")/common.sh"

programs=$2
line=$(grep -n 'sum\[i\] =' "$repository/tests/hsa/clients/programs/hello.hip" | cut -d: -f1)

# breaks_in_a_kernel TARGET LOCATION PROGRAM: one lane is turned off, so one sum goes wrong.
breaks_in_a_kernel() {
	launcher=(hsalite-sim --gpu "$1" --)
	debug 0 -- "$programs/$3" <<-END
		break $2
		run
		stepi
		print \$lane
		set \$exec = \$exec - 1
		delete
		continue
	END
	expect_in_order pending "Breakpoint 1, wave " add_vectors "[ 0] 0 1 2 3" "hello from lane 1" \
		"287 of 288 sums are right" "exited with status 0"
}

test_hip_6_breaks_at_a_line_on_gfx906() {
	breaks_in_a_kernel gfx906 "hello.hip:$line" hip6-debugged
	expect_output "sum[i] = a[i] + b[i];"
}

test_hip_6_breaks_at_a_line_on_gfx1102() {
	breaks_in_a_kernel gfx1102 "hello.hip:$line" hip6-debugged
	expect_output "sum[i] = a[i] + b[i];"
}

test_hip_6_breaks_at_a_line_on_gfx942() {
	breaks_in_a_kernel gfx942 "hello.hip:$line" hip6-debugged
	expect_output "sum[i] = a[i] + b[i];"
}

test_hip_5_breaks_at_a_kernel_without_lines() {
	breaks_in_a_kernel gfx906 add_vectors hip5-hello
}

run_case "$@"
