#!/usr/bin/env bash
# The kernels of kernels.hip under --check and --races. Each case gets a target.
# shellcheck source=tests/sim/check/findings.sh
source "$(dirname -- "$0")/../check/findings.sh"

machine=(--gpu "$2")
code=$HSALITE_TEST_KERNELS/$2/races.co
hsalite=$HSALITE_TEST_BIN/hsalite

# launch STATUS KERNEL GRID BLOCK VALUE...: with one thread, the lower block and wave run first.
launch() {
	local values=("${@:5}")
	check "$1" "$hsalite" run "$code" "$2" --grid "$3" --block "$4" out:out:1K "${values[@]/#/u32:}"
}

line() {
	line_of ../races/kernels.hip "$1"
}

expect_handed_over() {
	expect_clean
	expect_equal "$(od -An -N4 -td4 out | tr -d ' ')" 42
}

test_a_race_in_lds_reads_the_same_in_either_order() {
	local lines=("line=$(line lds-read)" "other.line=$(line lds-write)")
	launch 125 in_lds 8,4,4 8,4,4 3 107
	expect_finding 'kind="lds-race"' 'thread=[3,1,3]' 'other.thread=[3,0,0]' count=1 "${lines[@]}"
	expect_output 'reads byte 4 of shared memory that another wave of its block writes'
	launch 125 in_lds 8,4,4 8,4,4 107 3
	expect_finding 'kind="lds-race"' 'thread=[3,0,0]' 'other.thread=[3,1,3]' count=1 "${lines[@]}"
}

test_other_words_and_lanes_in_step_do_not_race() {
	launch 0 in_lds 128 128 3 106
	expect_clean
	launch 0 in_lds 128 128 3 5
	expect_clean
}

test_a_race_between_blocks_reads_the_same_in_either_order() {
	local writer
	for writer in 0 1; do
		launch 125 between_blocks 2 1 $writer
		expect_finding 'kind="race"' "block=[$((1 - writer)),0,0]" "other.block=[$writer,0,0]" \
			"line=$(line global-read)" "other.line=$(line global-write)" buffer.offset=0
	done
}

test_a_load_races_with_atomics_before_and_after_it() {
	local reader
	for reader in 0 1; do
		launch 125 total_read_early 2 1 $reader
		expect_finding 'kind="race"' "block=[$reader,0,0]" "line=$(line total-read)" \
			"other.line=$(line total-add)"
	done
}

test_flags_order_data_whichever_side_runs_first() {
	local giver
	for giver in 0 1; do
		launch 0 flag_in_lds 128 128 $((64 * giver))
		expect_handed_over
		launch 0 flag_within_block 128 128 $((64 * giver))
		expect_handed_over
		launch 0 flag_between_blocks 2 1 $giver
		expect_handed_over
		launch 125 flag_too_narrow 2 1 $giver
		expect_output 'race in global memory'
	done
	launch 0 relay 3 1
	expect_handed_over
}

test_signalling_a_barrier_is_not_passing_it() {
	[[ $1 == gfx12* ]] || skip "$1 has no split barrier"
	launch 125 inside_split_barrier 64 64
	expect_finding 'kind="lds-race"'
}

test_a_barrier_is_skipped_by_lanes_or_by_waves() {
	local count
	for count in 1 64 100; do
		launch 125 skipped_barrier 128 128 $count
		expect_finding 'kind="divergent-barrier"' "line=$(line skipped)" \
			"other.line=$(line afterwards)" count=$((128 - count))
	done
	for count in 0 128; do
		launch 0 skipped_barrier 128 128 $count
		expect_clean
	done
}

test_each_kind_is_waived_by_its_own_name() {
	local waived kind
	local -A launches=([lds-race]='in_lds 128 128 3 107' [race]='between_blocks 2 1 0'
		[divergent-barrier]='skipped_barrier 128 128 1')
	for waived in "${!launches[@]}"; do
		machine=(--gpu "$1" --waive "$waived")
		for kind in "${!launches[@]}"; do
			# shellcheck disable=SC2086 # several words
			launch "$([[ $kind == "$waived" ]] && echo 0 || echo 125)" ${launches[$kind]}
		done
	done
}

test_the_option_races_finds_those_in_lds_alone() {
	local in_lds=("$hsalite" run "$code" in_lds --grid 128 --block 128 out:out:4 u32:3 u32:107)
	expect_status 0 "$sim" "${machine[@]}" -- "${in_lds[@]}"
	expect_status 125 "$sim" "${machine[@]}" --races -- "${in_lds[@]}"
	expect_output 'race in shared memory' "kernels.hip:$(line lds-read): thread (107, 0, 0)" \
		"kernels.hip:$(line lds-write): written by thread (3, 0, 0)"
	expect_status 0 "$sim" "${machine[@]}" --races -- \
		"$hsalite" run "$code" between_blocks --grid 2 --block 1 out:out:12 u32:0
}

test_a_grid_beyond_the_limit_is_said_to_be_unchecked() {
	machine+=(--max-instructions 200000)
	check 125 "$hsalite" run "$code" nothing --grid 65536,65536 --block 1
	expect_output 'note: races are not looked for'
}

run_case "$@"
