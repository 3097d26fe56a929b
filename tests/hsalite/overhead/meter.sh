#!/usr/bin/env bash
# The meter sees what is there: on AMD's runtime, it agrees with the simulator's log and with facts
# from that runtime's source.
# shellcheck source=tests/hsalite/overhead/common.sh
source "$(dirname -- "$0")/common.sh"

test_ioctls_and_mapped_bytes_match_the_log_of_the_driver() {
	simulator+=(--log --skip-kernels)
	measure start 2>log
	read_figure start
	expect_equal $((cost[ioctls] + cost[drm_ioctls] - cost[waits])) "$(grep ' ioctl [A-Z]' log | grep -cv WAIT_EVENTS)"
	expect_equal "${cost[gpu_bytes]}" "$(awk '
		{ for (i = 1; i <= NF; i++) if (split($i, pair, "=") == 2) field[pair[1]] = pair[2] }
		/ fails: / { next }
		/ ioctl ALLOC_MEMORY_OF_GPU / { size[field["handle"]] = field["size"] }
		/ ioctl MAP_MEMORY_TO_GPU / { mapped[field["handle"]] = size[field["handle"]] }
		/ ioctl UNMAP_MEMORY_FROM_GPU / { mapped[field["handle"]] = 0 }
		/ ioctl SVM / { total += field["size"] }
		END { for (handle in mapped) total += mapped[handle]; printf "%.0f", total }' log)"
}

# It has one thread for signal handlers and one for exceptions, beside those of the simulator.
test_two_threads_are_counted() {
	measure start
	read_figure start
	expect_equal "${cost[threads]}" 2
}

# Each of its signals is a C++ object with a driver event of its own.
test_an_ioctl_and_an_allocation_are_counted_for_each_signal() {
	measure signals 1000
	read_figure signal-create
	expect_between 900 1100 "${cost[ioctls]}" ioctls
	expect_between 1000 2500 "${cost[allocations]}" allocations
}

run_case "$@"
