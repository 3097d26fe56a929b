#!/usr/bin/env bash
# Whole sessions at the level of the source, on each family. The second argument is the build: a
# code object's name, or the path of a HIP program.
# shellcheck source=tests/tools/debugger/common.sh
source "$(dirname -- "$0")/common.sh"

# Thread 71 of block 1: in the middle of a wave that is not the first, four calls above the bottom.
test_a_session_shows_what_the_host_computes() {
	local -A host
	local name value target=(-- "$1")
	[[ $1 == /* ]] || target=("$kernels/$1.co" "${weigh[@]:1}")
	source_file=$sources/weigh.hip
	WATCHED=199 CHANGED_TO=0 "$build/tests/weigh-on-host" >/dev/null
	mv out.bin unchanged.bin
	while read -r name value; do
		host[$name]=$value
	done < <(WATCHED=199 CHANGED_TO=7700 "$build/tests/weigh-on-host")
	mv out.bin changed.bin

	debug 0 "${target[@]}" <<-END
		break $(at fill) if p.id == ${host[id]}
		run
		print p
		print threadIdx.x + 1000 * blockIdx.x
		until $(at barrier)
		next
		print tile
		next
		info locals
		tbreak $(at bottom) thread 71 block 1
		continue
		backtrace
		print own
		up
		print own
		up 2
		info args
		down
		print own
		frame 5
		print p.at[1]
		frame 1
		finish
		frame 2
		finish
		until $(at parity)
		set var bonus = 7700
		next
		until
		until
		print total
		continue
	END
	expect_in_order "Breakpoint 1, wave " "$(at fill)" "thread (71, 0, 0) of block (1, 0, 0)" \
		"p = ${host[p]}" "= 1071" "$(at barrier)" "$(at read)" "tile = ${host[tile]}" "$(at call)" \
		"neighbour = ${host[neighbour]}" "Temporary breakpoint 2, wave " "$(at bottom)" \
		"#0 pile (height=0, weight=${host[weight0]}) at $(at bottom)" \
		"#1 pile (height=1, weight=${host[weight1]}) at $(at recursion)" \
		"#2 pile (height=2, weight=${host[weight2]}) at $(at recursion)" \
		"#3 pile (height=3, weight=${host[weight3]}) at $(at recursion)" \
		"#4 pile (height=4, weight=${host[weight4]}) at $(at recursion)" \
		"#5 weigh (out=0x" "at $(at call)" "own = ${host[own0]}" "own = ${host[own1]}" \
		"height = 3" "weight = ${host[weight3]}" "own = ${host[own2]}" "p.at[1] = -199" \
		"Value returned: ${host[rest2]}" "Value returned: ${host[total]}" "$(at parity)" \
		"$(at loop)" "$(at body)" "$(at store)" "total = ${host[final]}" "exited with status 0"
	expect_count 1 "^Breakpoint 1, wave"
	expect_no_output "hsalite: " "// even"
	cmp out.bin changed.bin
	! cmp -s out.bin unchanged.bin || failed "the changed variable has changed nothing"
}

# Of four threads, only the last has an index that is not below 5. No simulator reads the file.
test_a_core_file_shows_the_line_and_the_variables_of_a_failed_assert() {
	source_file=$sources/mistakes.hip
	HSALITE_CORE=gpu.core expect_status 1 hsalite run "$kernels/$1.co" asserts --grid 4 --block 4 i32:5
	launcher=(env -u LD_PRELOAD)
	debug 1 --core gpu.core <<-END
		info locals
		print bounds
		backtrace
		up
		print squares
		print i
		thread 1
		print i
		continue
		set var i = 0
	END
	expect_in_order "thread (3, 0, 0) of block (0, 0, 0)" "assert(slack > 0);" "slack = -1" \
		"bounds = {first = 0, end = 5}" "#0 " "checked (index=6, bounds=...) at $(at assert)" \
		"asserts (count=5) at $(at caller)" "squares = {0, 1, 4, 9}" "i = 3" "i = 1" \
		"\`continue\` needs a live program" "\`set\` needs a live program"
	head -c 1000 gpu.core >cut.core
	expect_refusal 1 "${launcher[@]}" hsalite debug --core cut.core </dev/null
}

test_a_finding_stops_its_wave_once_and_the_run_goes_on() {
	source_file=$sources/mistakes.hip
	launcher=(hsalite-sim --gpu "$2" --check --)
	debug 125 "$HSALITE_TEST_KERNELS/$2/$1.co" overruns --grid 8 --block 8 out:out.bin:24 i32:6 <<-END
		run
		thread (6, 0, 0) of block (0, 0, 0)
		print i - count
		continue
	END
	expect_in_order "$(at overrun): thread (6, 0, 0) of block (0, 0, 0) writes" "Stopped (" overruns \
		"i - count = 0" "exited with status 0"
	expect_count 1 "Stopped ("
	expect_equal "$(numbers d4 out.bin)" "0 10 20 30 40 50"
}

run_case "$@"
