#!/usr/bin/env bash
# Scripted sessions, on every target and profile.
# shellcheck source=tests/tools/debugger/common.sh
source "$(dirname -- "$0")/common.sh"

test_a_script_breaks_reads_changes_steps_and_watches() {
	debug 0 "${scale[@]}" <<-END
		break $(at multiply)
		run
		print \$v10
		print \$s20
		set \$s20 = 5
		set \$v10[1] = 1000
		watch *(\$s[22:23] + 8)
		stepi
		print \$v11
		continue
		x/4dw \$s[22:23]
		continue
	END
	expect_in_order "Breakpoint 1, wave 1, scale+0x" "$(at multiply)" "// multiply" \
		"[ 0] 100 101 102 103 -" "\$s20 = 3" "Watchpoint 2" "=> 0x" "[ 0] 500 5000 510 515 -" \
		"Old value = 0 " "New value = 510 " ": 500 5000 510 515" "exited with status 0"
	expect_count 1 "Old value"
	expect_equal "$(numbers u4 out.bin)" "500 5000 510 515 0 0 0 0 7 7 7 7 0 0 0 0"
}

test_the_arguments_lead_to_the_buffers() {
	local pair
	pair=$(hsalite inspect "$code" | awk '/address of the arguments/ { print $1; exit }')
	debug 0 "${scale[@]}" <<-END
		break scale
		run
		set *(*(long *)\$$pair + 16) = 99
		continue
	END
	expect_equal "$(numbers u4 out.bin)" "300 303 306 309 99 0 0 0 7 7 7 7 0 0 0 0"
}

test_each_wave_stops_until_the_breakpoint_is_deleted() {
	debug 0 "$code" scale --grid 16 --block 4 out:out.bin:64 <<-END
		b scale
		r
		c
		info waves
		i b
		d 1
		c
	END
	expect_count 2 "^Breakpoint 1, wave"
	expect_equal "$(grep "^Breakpoint 1, wave" <<<"$output" | sort -u | wc -l)" 2
	expect_in_order Group/index "* " ",0,0)/0 " "breakpoint scale at debugged.hip:" "hit 2 times" \
		"exited with status 0"
	expect_equal "$(numbers u4 out.bin)" "300 303 306 309 0 0 0 0 7 7 7 7 0 0 0 0"
}

test_variables_and_lds_are_read_and_written() {
	debug 0 "$code" reverse --grid 4 --block 4 out:out.bin:16 <<-END
		break shapes::reverse
		break $(at filled)
		print offset
		run
		continue
		x/4dw lds#0
		print *lds#(4 * \$lane)
		set *lds#12 = 70
		set offset = offset + 1
		continue
	END
	expect_in_order "offset = 5" "Breakpoint 1, wave 1, void shapes::reverse<4>(unsigned int*) at" \
		"Breakpoint 2, " "0x0: 0 10 20 30" "[ 0] 0 10 20 30 - -"
	expect_equal "$(numbers u4 out.bin)" "76 26 16 6"
}

test_each_lane_has_its_own_scratch() {
	debug 0 "$code" stash --grid 4 --block 4 out:out.bin:16 <<-END
		break $(at kept)
		run
		print *scratch#\$v10
		lane 2
		x/d scratch#\$v10
		set *scratch#\$v10 = 2 * \$lane
		continue
	END
	expect_in_order "[ 0] 40 41 42 43 -" ": 42"
	expect_equal "$(numbers u4 out.bin)" "0 2 4 6"
}

test_a_trap_stops_at_its_line_and_then_fails_the_run() {
	debug 1 "$code" give_up <<<$'run\ncontinue'
	expect_in_order "Stopped (" "wave 1, give_up" "$(at trap)" Continuing. "hsalite: " give_up \
		"exited with status 1"
}

test_a_memory_fault_stops_once_and_then_fails_the_run() {
	debug 1 "$code" scale null <<<$'run\ncontinue'
	expect_in_order "Memory fault" Continuing. "hsalite: " "memory fault" "exited with status 1"
}

if in_profile linux-6.1; then
	expect_refusal 1 hsalite debug "$code" spin </dev/null
	expect_output KFD Linux
else
	run_case "$@"
fi
