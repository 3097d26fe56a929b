#!/usr/bin/env bash
# Cooperative queues, through the driver. sim/grid-sync has the instructions themselves.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

# stopped SCENARIO TEXT [OPTION...]: the twin works, and the mistake ends the run with TEXT.
stopped() {
	works "$1" "${@:3}"
	expect_status 125 "$sim" "${@:3}" -- "$client" "$1" wrong
	expect_output "$2"
}

test_a_process_has_one_cooperative_queue_on_each_gpu() {
	works one_cooperative_queue_on_each_gpu --gpu gfx906 --gpu gfx1102
	works one_cooperative_queue_on_each_gpu --gpu gfx942 --gpu gfx906
}

test_a_gpu_whose_topology_has_no_gws_refuses_it() {
	expect_status 0 "$sim" --gpu gfx906 -- cp -r /sys/class/kfd/kfd/topology/nodes .
	works ask_for_gws --machine .
	sed -i 's/^num_gws 64$/num_gws 0/' nodes/*/properties
	expect_status 1 "$sim" --machine . -- "$client" ask_for_gws
	expect_output 'ALLOC_QUEUE_GWS: No such device'
}

test_gws_without_the_ioctl_is_reported() {
	stopped barrier_on_a_plain_queue 'asks for it with ALLOC_QUEUE_GWS' --gpu gfx906
}

test_gws_without_init_is_reported() {
	stopped barrier_without_init 'resource 0 has not been initialised' --gpu gfx906
}

test_a_grid_that_cannot_be_resident_is_reported() {
	stopped grid_beyond_the_gpu 'only 60 of its 61 work-groups' --gpu gfx906 --patience 500
	stopped grid_beyond_the_gpu 'only 304 of its 305 work-groups' --gpu gfx942 --patience 500
	stopped grid_beyond_the_gpu 'only 32 of its 33 work-groups' --gpu gfx1102 --patience 500
}

run_case "$@"
