#!/usr/bin/env bash
# hsalite bandwidth.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

test_every_pair_is_measured_and_called_simulated() {
	simulated --gpu gfx906 --gpu gfx1102 -- bandwidth --size 100001 --repeat 2 --json >report.json
	expect_json '[.simulated, .bytes, all(.copies[]; .gb_per_second > 0)]' '[true,100001,true]'
	expect_json '[.copies[] | .from + ">" + .to] | join(",") | gsub("GPU "; "")' \
		'host>0,host>1,0>host,0>0,0>1,1>host,1>0,1>1'
}

test_gpus_that_cannot_reach_each_other_get_a_dash() {
	expect_status 0 simulated --gpu gfx906 --gpu gfx906 --small-bar -- bandwidth --size 64K
	expect_output "figures are simulated" "64 KiB"
	expect_equal "$(sed -nE '/^GPU/{ s/[0-9]+\.[0-9]+/x/g; p }' <<<"$output" | xargs)" \
		"GPU 0 x x - GPU 1 x - x"
}

test_no_gpu_is_a_failure() {
	expect_refusal 1 simulated --deny kfd=ENOENT -- bandwidth
	ROCR_VISIBLE_DEVICES='' expect_refusal 1 simulated bandwidth
	expect_output "no GPU to measure"
}

run_case "$@"
