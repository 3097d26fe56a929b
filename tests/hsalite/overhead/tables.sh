#!/usr/bin/env bash
# The benchmark's arithmetic, on samples whose results can be worked out on paper.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# samples RUNTIME FIGURE OPERATIONS DRIVER_NS OWN_NS...
samples() {
	local own
	for own in "${@:5}"; do
		echo "$1 $2 operations=$3 driver_ns=$4 own_ns=$own resident_bytes=$(($3 * 64))"
	done >>samples
}

make_tables() {
	expect_status 0 awk -f "$repository/bench/host/tables.awk" samples
}

expect_lines() {
	local line
	for line; do
		grep -qxF -- "$line" <<<"$output" || failed "no line \"$line\" in: $output"
	done
}

test_a_row_has_medians_spread_and_ratio() {
	samples rocr signal-create 10 0 90000 8000 12000 10000 1000
	samples hsalite signal-create 10 0 1000 1000 1000
	make_tables
	expect_lines "| Through HSA | ROCr | hsalite | Ratio |" "| --- | --- | --- | --- |" \
		"| Create a fresh signal | 1 µs ±20% | 100 ns | 10× |"
	expect_no_output "Pointer info"
}

test_a_small_ratio_has_two_decimals() {
	samples rocr signal-create 1 0 499
	samples hsalite signal-create 1 0 100
	samples rocr signal-load 1 0 10 11 12
	samples hsalite signal-load 1 0 20 21 22
	make_tables
	expect_lines "| Create a fresh signal | 499 ns | 100 ns | 4.99× |" \
		"| Load a signal | 11 ns ±5% | 21 ns ±2% | 0.52× |"
}

test_the_time_without_the_driver_has_a_ratio_of_its_own() {
	samples rocr init 1 200 1000
	samples hsalite init 1 200 100
	make_tables
	expect_output "| 1.2 µs | 300 ns | 4.00× |" "| 1 µs / 100 ns | 10× |"
}

test_a_rate_is_higher_for_the_faster_runtime() {
	samples rocr hip-launch 10 10000 30000
	samples hsalite hip-launch 10 0 20000
	make_tables
	expect_lines "| Launches in a second of CPU time | 250 thousand | 500 thousand | 2.00× |"
}

test_the_headline_has_the_drivers_time() {
	samples rocr start 1 1000000 8000000
	samples hsalite start 1 500000 1000000
	expect_status 0 awk -v "headline_peer=ROCr 9" -f "$repository/bench/host/tables.awk" samples
	expect_output "Beside ROCr 9, the first dispatch takes 1.5 ms against 9 ms"
	expect_no_output "|"
}

test_growth_has_its_ratios_and_shows_a_failed_run() {
	samples hsalite signal-create@10000 10000 0 1000000
	samples hsalite signal-create@100000 100000 0 10000000
	samples hsalite allocate@10000 10000 0 1000000
	samples hsalite allocate@100000 100000 0 100000000
	samples hsalite free@10000 10000 0 1000000
	make_tables
	expect_output "1 ms → 10 ms (10×) | 625 KiB → 6.1 MiB (10×) |"$'\n' \
		"1 ms → 100 ms (100×) | 625 KiB → 6.1 MiB (10×) |"$'\n'
	expect_lines "| Free them | 10000 | failed | |"
}

run_case "$@"
