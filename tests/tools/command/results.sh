#!/usr/bin/env bash
# How hsalite run saves its results: every file all old or all new, and all of them old on failure.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

# It stores an N at the start of both buffers.
store_twice=(hsalite-sim -- hsalite run "$kernels/tools-output.co" store_twice)

# In the folder files: plain, which can be replaced, and linked, which has to be overwritten.
make_old_files() {
	mkdir files
	printf 'old one' >files/plain
	printf 'old two' >files/linked
	ln files/linked files/twin
}

expect_old_files() {
	expect_equal "$(cd files && grep -r '' | sort | xargs)" \
		"linked:old two plain:old one twin:old two"
	expect_equal "$(find files -type f | wc -l)" 3
}

test_a_second_result_that_cannot_be_written_keeps_the_first_file_old() {
	local first
	make_old_files
	for first in inout:files/{plain,linked} out:files/{plain,linked,new}:{2,100}; do
		expect_refusal 1 "${store_twice[@]}" "$first" out:/dev/full:1
		expect_output "cannot write /dev/full: No space left"
		expect_old_files
	done
}

# The limit stands in for a full disk. It comes late, since the simulator's memory is a file too.
test_a_result_that_fits_only_in_part_keeps_every_file_old() {
	local name status
	make_old_files
	mkfifo input
	for name in plain linked new; do
		status=0
		hsalite-sim -- sh -c 'echo $$ >pid; exec "$@"' - "${store_twice[@]:2}" \
			"out:files/$name:1M" in:input 2>said &
		{ prlimit --pid "$(<pid)" --fsize=100000 && echo; } >input
		wait $! || status=$?
		output=$(<said)
		expect_equal $status 1
		expect_output "cannot write files/$name" "ulimit -f"
		expect_old_files
	done
}

# The pipe holds the command up when the files have been written.
test_a_signal_while_saving_keeps_every_file_old() {
	local signal name status
	make_old_files
	mkfifo pipe
	for signal in INT TERM HUP; do
		for name in plain linked new; do
			status=0
			hsalite-sim -- sh -c 'echo $$ >pid; exec env --default-signal "$@"' - \
				"${store_twice[@]:2}" "out:files/$name:100" out:pipe:1M &
			{
				head -c 1 >/dev/null
				kill -$signal "$(<pid)"
				wait $! || status=$?
			} <pipe
			expect_equal $status $((128 + $(kill -l $signal)))
			expect_old_files
		done
	done
}

test_a_pipe_that_is_closed_or_stalled_keeps_the_files_old() {
	make_old_files
	expect_refusal 1 "${store_twice[@]}" inout:files/plain out:/dev/fd/3:1M 3> >(head -c 1 >/dev/null)
	expect_output "Broken pipe"
	mkfifo pipe
	expect_refusal 1 "${store_twice[@]}" inout:files/linked out:pipe:1M --timeout 2 3<>pipe
	expect_output "reader has stalled"
	expect_old_files
}

test_links_modes_and_open_descriptors_outlive_a_save() {
	make_old_files
	chmod 604 files/plain
	ln -s files/plain symbolic
	ln -s files/new dangling
	"${store_twice[@]}" inout:symbolic out:files/linked:1
	expect_equal "$(cat files/{plain,twin}) $(stat -c %a files/plain)" "Nld oneN 604"
	(umask 027 && "${store_twice[@]}" out:dangling:1 out:/dev/null:1)
	expect_equal "$(<files/new) $(stat -c %a files/new)" "N 640"
	[[ -L symbolic && -L dangling ]] || failed "a link was replaced"
	expect_equal "$(find files -type f | wc -l)" 4

	printf old >nameless
	exec 3<>nameless
	rm nameless
	"${store_twice[@]}" inout:/dev/fd/3 out:/dev/null:1
	expect_equal "$(cat <&3)" Nld
	expect_refusal 2 "${store_twice[@]}" inout:files/linked inout:files/twin
	expect_output "same file"
}

test_a_descriptor_keeps_its_position_and_its_appending() {
	printf 'earlier ' | tee log >third
	"${store_twice[@]}" out:/dev/stdout:1 out:/dev/fd/3:1 >>log 3>>third
	expect_equal "$(cat log third)" "earlier Nearlier N"
	expect_status 1 "${store_twice[@]}" out:/dev/fd/3:1 out:/dev/full:1 3>>third
	expect_equal "$(<third)" "earlier N"
	{
		echo before
		simulated run "$kernels/tools-output.co" print_and_store out:/dev/stdout:1
		echo after
	} >log
	expect_equal "$(xargs <log)" "before text Nafter"
}

run_case "$@"
