#!/usr/bin/env bash
# hsalite stays within the counts that docs/performance.md promises.
# shellcheck source=tests/costs/common.sh
source "$(dirname -- "$0")/common.sh"

# How often a wait falls asleep depends on timing, so only each thread's first sleep is counted.
test_the_first_dispatch_takes_at_most_45_ioctls() {
	measure start
	read_figure start
	expect_between 1 45 $((cost[ioctls] - cost[waits] + cost[threads])) "KFD ioctls"
}

test_the_first_dispatch_maps_at_most_25_mib() {
	measure start
	read_figure start
	expect_between 1 $((25 << 20)) "${cost[gpu_bytes]}" "bytes mapped on the GPU"
}

test_the_first_dispatch_starts_at_most_one_thread() {
	measure start
	read_figure start
	expect_between 0 1 "${cost[threads]}" threads
}

# The pool grows now and then.
test_99_signals_in_100_need_no_ioctl() {
	measure signals 10000
	for figure in signal-create signal-destroy; do
		read_figure $figure
		expect_between 0 100 "${cost[ioctls]}" "ioctls in $figure"
	done
}

test_a_freed_buffer_comes_back_without_an_ioctl() {
	measure reuse 1000
	read_figure allocate-and-free
	expect_between 0 4 $((cost[ioctls] - cost[waits])) "ioctls in 1,000 rounds"
}

test_a_dispatch_needs_no_ioctl_and_no_allocation() {
	# More packets than the queue holds. The thread that sleeps may go back to sleep meanwhile.
	measure dispatch 1536
	read_figure dispatch
	expect_between 0 0 $((cost[ioctls] - cost[waits] + cost[drm_ioctls])) "ioctls but for waits"
	expect_between 0 10 "${cost[waits]}" waits
	expect_between 0 0 "${cost[allocations]}" allocations
}

# On a loaded machine a thread may still be on its way to sleep, so a run may be repeated.
# A thread that polls is seen in every run.
test_idle_threads_never_wake() {
	for _ in 1 2 3 4 5; do
		measure idle 1200
		read_figure idle
		((cost[threads_switches] + cost[threads_ns] > 0)) || break
	done
	expect_between 0 0 "${cost[threads_switches]}" wake-ups
	expect_between 0 0 "${cost[threads_ns]}" "nanoseconds on the CPU"
	read_figure handler
	((cost[threads_ns] > 0)) || failed "the meter does not see the thread that ran the handler"
}

run_case "$@"
