#!/usr/bin/env bash
# HSALITE_LOG and HSALITE_TRACE, through the command.
# shellcheck source=tests/tools/command/observed.sh
source "$(dirname -- "$0")/observed.sh"

hello=$kernels/tools-hello.co
arguments=$kernels/tools-arguments.co

test_the_log_tells_a_run_on_standard_error() {
	simulated run "$hello" sizes --grid 6,2 --block 3 i32:1 >plain.txt 2>log.txt
	expect_equal "$(<log.txt)" ""
	HSALITE_LOG=1 simulated run "$hello" sizes --grid 6,2 --block 3 i32:1 >logged.txt 2>log.txt
	cmp plain.txt logged.txt
	output=$(<log.txt)
	expect_in_order starts "GPU 0 (gfx1102, 0000:03:00.0)" "load $hello" "created queue" \
		"launch sizes" "grid 6 x 2 x 1, block 3 x 1 x 1" "shuts down"
	expect_no_output ioctl
	expect_status 1 grep -vE '^hsalite: \[ *[0-9]+\.[0-9]{3} ms, thread [0-9]+\] ' log.txt
}

test_the_second_level_has_the_ioctls_that_the_driver_sees() {
	local name
	HSALITE_LOG=2 simulated --log -- run "$hello" quiet out:out:4 2>log.txt
	for name in CREATE_QUEUE ALLOC_MEMORY_OF_GPU; do
		expect_equal "$(grep -c "^hsalite: .* ioctl $name" log.txt)" \
			"$(grep -v "^hsalite: " log.txt | grep -c "$name")"
		grep -q $name log.txt
	done
}

test_the_timeline_has_the_load_the_copies_and_the_launch() {
	head -c 1234 /dev/zero >steps
	traced 0 simulated run "$arguments" shift in:steps out:text:567
	expect_equal "$(spans host load)" "$arguments, $arguments" # relocated, then uploaded
	expect_equal "$(spans host launch); $(spans gpu launch)" "shift; shift"
	expect_json 'map(select(.tid == .pid and .ph == "X")) | sort_by(.ts) |
		map(if .cat == "copy" then .args.detail | capture("^(?<c>(1234|567) bytes from \\w+)").c
		else .cat end)' '["load","load","1234 bytes from the","launch","567 bytes from GPU"]'
}

hold_a_kernel_at_a_breakpoint() {
	mkfifo commands
	exec 3<>commands
	simulated debug "$hello" quiet out:out:4 <commands >log.txt &
	printf 'break quiet\nrun\n' >&3
	await_text log.txt 1 "wave 1"
	sleep 0.5
	echo continue >&3
	wait $!
}

test_a_kernels_span_lasts_while_it_runs() {
	traced 0 hold_a_kernel_at_a_breakpoint
	expect_json 'map(select(.cat == "launch" and .tid != .pid).dur > 250000)' '[true]'
	expect_json '.[] | select(.name == "process_name").args.name' hsalite
}

test_the_timeline_is_whole_after_a_trap_and_after_an_abort() {
	traced 1 simulated run "$arguments" traps out:out:1
	expect_equal "$(spans host launch)" traps
	ulimit -c 0
	HSALITE_BUFFER_CACHE=0 traced 134 hsalite-sim -- \
		"$build/tests/tools-stale-buffer" "$kernels/tools-stale.co" abort
	expect_equal "$(spans host launch)" "count, count"
}

test_hostile_names_stay_text() {
	local name=$'k"},\\\e[2J\n\xff%n' shown='k"},\\\x1b[2J\x0a\xff%n'
	hsalite-cc --gpu gfx906 -c "$repository/tests/tools/command/kernels/bare.s" -o bare.o
	llvm-objcopy "--redefine-sym=bare.kd=$name.kd" bare.o
	hsalite-cc bare.o -o "$name.co"
	HSALITE_LOG=1 traced 0 simulated --gpu gfx906 -- run "$name.co" "$name" u32:1 out:out:4
	expect_output "load $shown.co" "launch $shown:"
	expect_no_output $'\e'
	expect_equal "$(spans gpu launch); $(spans host load)" "$shown; $shown.co, $shown.co"
}

test_a_timeline_that_cannot_be_written_costs_one_message() {
	local path
	for path in $'no/folder\e' . /dev/full; do
		HSALITE_TRACE=$path expect_status 0 simulated run "$hello" quiet out:out:4
		expect_output "hsalite: " HSALITE_TRACE
		expect_no_output $'\e' $'\n'
		expect_equal "$(numbers d4 out)" 10
		rm out
	done
}

test_a_second_run_replaces_the_timeline() {
	head -c 100000 /dev/zero | tr '\0' x >report.json
	traced 0 simulated run "$hello" quiet out:out:4
	expect_equal "$(spans gpu launch)" quiet
}

test_a_process_that_finds_the_timeline_in_use_writes_beside_it() {
	echo kept >busy.json
	HSALITE_TRACE=busy.json flock busy.json hsalite-sim -- hsalite run "$hello" quiet out:out:4
	expect_equal "$(<busy.json)" kept
	mv busy.json.[0-9]* report.json
	expect_equal "$(spans gpu launch)" quiet
}

test_a_cpp_kernel_has_its_own_name_in_the_timeline_and_in_a_fault_report() {
	HSALITE_TRACE=report.json simulated run "$kernels/tools-numbers.co" mangled out:out:4 f32:1 null i32:1
	expect_json '[.[] | select(.cat == "launch") | .name] | unique' '["mangled<float>"]'
	expect_refusal 1 simulated run "$kernels/tools-numbers.co" mangled null f32:1 null i32:1
	expect_output 'memory fault' 'kernel mangled<float>'
	expect_no_output _Z
}

run_case "$@"
