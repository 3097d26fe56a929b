#!/usr/bin/env bash
# HSALITE_LOG and HSALITE_TRACE under an unmodified HIP program, which tests/hsa/clients builds.
# shellcheck source=tests/tools/command/observed.sh
source "$(dirname -- "$0")/observed.sh"

program=$build/tests/hsa/clients/hip6-hello

test_loads_copies_and_launches_are_seen() {
	HSALITE_LOG=1 traced 0 simulated exec "$program"
	expect_output "288 of 288 sums are right"
	expect_in_order "3456 bytes from the host" "launch add_vectors" "grid 288 x 1 x 1" \
		"launch greet" "1152 bytes from GPU 0"
	expect_equal "$(spans host launch)" "add_vectors, greet"
	expect_equal "$(spans gpu copy)" "host to GPU, GPU to host"
	expect_json 'any(.cat == "load")' true
}

test_hips_profiling_gives_each_kernel_a_span_on_the_gpu() {
	GPU_FORCE_QUEUE_PROFILING=1 traced 0 simulated exec "$program"
	expect_equal "$(spans gpu launch)" "add_vectors, greet"
}

run_case "$@"
