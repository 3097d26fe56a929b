#!/usr/bin/env bash
# The commands for frames, variables, breakpoints and scripts, each by itself.
# shellcheck source=tests/tools/debugger/common.sh
source "$(dirname -- "$0")/common.sh"

launcher=(hsalite-sim --)
source_file=$sources/weigh.hip

test_a_variable_is_shown_and_set_in_one_lane_or_in_all() {
	debug 0 "${weigh[0]}" weigh --grid 4 --block 4 out:out.bin:16 <<-END
		break weigh
		break $(at store)
		display i + 100
		run
		info args
		continue
		lane 2
		print i
		print/l p.id
		print/xl 16 * i
		whatis p.at
		set/l var total = 10 * i
		set var bonus = 5
		undisplay 1
		info display
		continue
	END
	expect_in_order "$(at first)" "out = " "$(at store)" "1: i + 100 = 100" "i = 2" "[ 0] 1 4 7 10 -" \
		"[ 0] 0x0 0x10 0x20 0x30 -" "type = short" "No displays"
	expect_no_output "optimised out"
	expect_equal "$(numbers d4 out.bin)" "0 10 25 30"
}

# There are eight waves, four in each block.
test_breakpoints_are_restricted_ignored_and_turned_off() {
	debug 0 "${weigh[@]}" <<-END
		break $(at first) block 1
		break $(at fill) thread 5
		break $(at read)
		tbreak $(at parity)
		break $(at store) if i == 9999
		ignore 1 3
		disable 2 3
		enable 2
		condition 5 i == 254
		run
		continue
		continue
		continue
		continue
		info breakpoints
		continue
	END
	expect_count 1 "^Breakpoint 1, wave"
	expect_count 2 "^Breakpoint 2, wave"
	expect_count 0 "^Breakpoint 3, wave"
	expect_count 1 "^Temporary breakpoint 4, wave"
	expect_count 1 "^Breakpoint 5, wave"
	expect_output "thread (5, 0, 0) of block (0, 0, 0)" "thread (5, 0, 0) of block (1, 0, 0)" \
		"thread (126, 0, 0) of block (1, 0, 0)" "in block (1, 0, 0), hit 4 times" \
		"$(at read), disabled" "exited with status 0"
}

test_files_and_a_breakpoints_commands_are_obeyed() {
	printf '\xef\xbb\xbf# From Windows\r\nbreak %s if i %% 100 == 7\r\ncommands\r\n  silent\r\n' \
		"$(at fill)" >'my points'
	printf '  print p.id\r\n  continue\r\n  print 666\r\nend\r\n' >>'my points'
	echo 'source "~/my points"' >first
	printf 'tbreak %s\nrun\nprint 6 * 7\ncontinue' "$(at first)" >second
	HOME=$PWD debug 0 -x first "${weigh[@]}" -x second </dev/null
	expect_output "6 * 7 = 42" "p.id = 22" "p.id = 322" "p.id = 622" "exited with status 0"
	expect_no_output "Breakpoint 1, wave" "666 = "
}

test_a_bad_script_is_refused_with_its_line() {
	printf 'print 1\nnonsense\nprint 222\n' >bad
	echo 'source endless' >endless
	printf 'break weigh\ncommands\nprint 333\n' >open
	printf 'p\0 \0001\0' >wide
	mkfifo pipe
	debug 1 "${weigh[@]}" < <(printf 'source %s\n' bad endless open wide absent . /dev/zero pipe)
	expect_in_order 'bad:2: there is no command "nonsense"' "names itself" "have no \`end\`" \
		"not text" "No such file" "directory" "more than 1 MiB"
	expect_no_output "222 = " "333 = "
	expect_refusal 1 simulated debug -x absent "${weigh[@]}"
	expect_refusal 2 hsalite debug -x
	expect_refusal 2 hsalite debug --core file more
	expect_refusal 1 hsalite debug --core "${weigh[0]}"
}

test_step_enters_only_the_users_functions_and_next_none() {
	debug 0 "${weigh[0]}" weigh --grid 1 --block 1 out:out.bin:4 <<-END
		break weigh
		run
		step
		backtrace
		until $(at call)
		step
		info args
		next 2
		next
		print rest
		finish
	END
	expect_in_order "#0 weigh (" "$(at call)" "In wave 1, pile(int, int)+" "height = 1" \
		"$(at recursion)" "$(at sum)" "rest = 2" "In wave 1, weigh+"
}

test_a_condition_that_cannot_be_judged_stops_in_its_lane() {
	debug 0 -- hsalite run "${weigh[@]}" <<<"break $(at fill) if 1 / (i - 37) == 5"$'\nrun\nprint i'
	expect_in_order pending "cannot judge the condition of breakpoint 1" "i = 37"
}

test_a_line_that_is_an_inlined_call_stops_before_it() {
	source_file=$sources/debugged.hip
	debug 0 "$code" count --grid 4 --block 4 <<-END
		break $(at atomic)
		break $(at inlined)
		display tally
		run
		continue
		step
		backtrace
		finish
	END
	expect_in_order "wave 1, count" "$(at atomic)" "tally = 0" "$(at inlined)" "tally = 4" "$(at once)" \
		"tally = 4" "#" "add_twice (" ", inlined" "count () at $(at inlined)" "$(at counted)" "tally = 84"
}

test_a_race_and_a_divergent_barrier_stop_at_the_prompt() {
	local kernel
	launcher=(hsalite-sim --check --)
	for kernel in races diverges; do
		debug 125 "$kernels/mistakes.co" $kernel --grid 4 --block 4 out:$kernel.bin:16 <<<$'run\nbt\nc'
		expect_in_order "hsalite-sim: " "Stopped (" "$kernel (out=" "exited with status 0"
	done
}

run_case "$@"
