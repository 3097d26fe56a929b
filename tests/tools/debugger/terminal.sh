#!/usr/bin/env bash
# The debugger on a pseudo-terminal, which script(1) provides, with the keys that a person presses.
# shellcheck disable=SC2016 # a $ begins a register's name
# shellcheck source=tests/tools/debugger/common.sh
source "$(dirname -- "$0")/common.sh"

# start TARGET KERNEL [ARG...]
start() {
	mkfifo keys
	exec 3<>keys
	prompts=0
	TERM=xterm SHELL=$BASH EDITRC=/dev/null script -qec "exec $(printf '%q ' hsalite-sim --gpu "$1" -- \
		hsalite debug "$HSALITE_TEST_KERNELS/$1/debugger.co" "${@:2}")" /dev/null <keys >screen.txt &
}

# Presses each argument's keys at a new prompt.
press() {
	local keys
	for keys; do
		await_text screen.txt $((++prompts)) '(hsalite) '
		printf '%b' "$keys" >&3
	done
}

finish() {
	press "$1"
	wait $! || failed "the debugger exited with $?: $(<screen.txt)"
	output=$(tr -d '\r' <screen.txt | tr -s ' \t' ' ')
}

# The breakpoint proves that the kernel has started before the key is pressed.
ctrl_c_shows_where_the_waves_are() {
	local round
	start "$1" spin --grid 128 --block 128
	press 'break spin\r' 'run\r' 'delete\r' 'stepi\r'
	for round in 1 2; do
		press 'continue\r'
		await_text screen.txt $round Continuing.
		printf '\003' >&3
	done
	finish 'quit\r'
	expect_in_order Interrupted. Group/index "(0,0,0)/" " spin" Interrupted. "(0,0,0)/1 " " spin"
	expect_output "$(at endless)"
}

test_ctrl_c_stops_an_endless_kernel_on_gfx906() {
	ctrl_c_shows_where_the_waves_are gfx906
}

test_ctrl_c_stops_an_endless_kernel_on_gfx942() {
	ctrl_c_shows_where_the_waves_are gfx942
}

test_ctrl_c_stops_an_endless_kernel_on_gfx1102() {
	ctrl_c_shows_where_the_waves_are gfx1102
}

test_lines_are_edited_recalled_repeated_and_dropped() {
	start gfx1102 "${scale[@]:1}"
	press 'rint 6*7\001p\r' '\033[A0\r' '\r' 'run\003' 'break scale\r' 'run\r' 'stepi\r' '\r'
	finish '\004'
	expect_in_order "6*7 = 42" "6*70 = 420" "6*70 = 420" Quit "Breakpoint 1, wave 1"
	expect_count 2 "In wave 1, scale+"
}

run_case "$@"
