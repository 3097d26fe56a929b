#!/usr/bin/env bash
# A dispatch asks nothing of the driver or the allocator, and nobody is woken in vain.
# shellcheck source=tests/hsalite/overhead/common.sh
source "$(dirname -- "$0")/common.sh"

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

# A thread leaves its CPU once to wait for its next turn. Others may have taken the CPU from it, but
# waking every thread for every kernel would give about 32.
test_a_kernel_wakes_few_of_64_waiting_threads() {
	measure waiters 1
	read_figure wake
	expect_between 1 8 $((cost[threads_switches] / cost[operations])) "switches for each kernel"
}

run_case "$@"
