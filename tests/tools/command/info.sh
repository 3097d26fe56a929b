#!/usr/bin/env bash
# hsalite info. The expected values are from the rocminfo listings of the real machines.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

test_a_real_machine_is_described() {
	simulated --machine rx7600xt-x2-no-atomics -- info --json >report.json
	expect_json '[.gpus[] | [.index, .target, .pci_address, .compute_units, .wavefront_size]]' \
		'[[0,"gfx1102","0000:03:00.0",32,32],[1,"gfx1102","0000:06:00.0",32,32]]'
	expect_json '.gpus[0] | [.compute_firmware, .sdma_firmware, .vram_bytes / 1024]' \
		'[542,21,16760832]'
	expect_json '[.gpus[].pcie_atomics]' '[false,false]'

	expect_status 0 simulated --machine radeon-pro-vii -- info
	expect_output "GPU 0: AMD Radeon" gfx906:sramecc+:xnack- "15.98 GiB"
}

test_bar_atomics_and_links_follow_the_machine() {
	local facts='.gpus[1] | [.large_bar, .pcie_atomics, .links[0].to, .links[0].type]'
	simulated --gpu gfx906 --gpu gfx906 -- info --json >report.json
	expect_json "$facts" '[true,true,0,"PCIe"]'
	simulated --gpu gfx906 --gpu gfx906 --small-bar -- info --json >report.json
	expect_json "$facts" '[false,true,0,"none"]'
}

test_skipped_gpus_come_with_their_reasons() {
	simulated --gpu gfx803 --gpu gfx906 --gpu gfx1102 --deny render1=EACCES -- info --json >report.json
	expect_json '[.gpus[].target]' '["gfx1102"]'
	expect_json '.skipped | [(.[0] | test("gfx803.*supports")), (.[1] | test("Permission"))]' \
		'[true,true]'
}

# expect_masked MASK TARGETS TEXT: info lists those GPUs, and it and doctor give that reason.
expect_masked() {
	local two=(--gpu gfx906 --gpu gfx1102 --) status=$((${#2} ? 0 : 1))
	local -x ROCR_VISIBLE_DEVICES=$1
	simulated "${two[@]}" info --json >report.json || true
	expect_json '[.gpus[].target[:6]] | join(" ")' "$2"
	expect_status $status simulated "${two[@]}" info
	expect_output "(gfx1102, 0000:06:00.0): ROCR_VISIBLE_DEVICES $3. Make it select index 1"
	expect_status $status simulated "${two[@]}" doctor
	expect_output "(gfx1102, 0000:06:00.0): ROCR_VISIBLE_DEVICES $3" "-> Make it select index 1"
	expect_no_output $'\e'
}

test_the_entry_of_rocr_visible_devices_that_hid_a_gpu_is_named() {
	local unknown='which is not the index or UUID of one GPU'
	expect_masked 0 gfx906 "does not list it"
	expect_masked '' "" "does not list it"
	expect_masked 0,0 gfx906 'is read only up to "0", which repeats a GPU'
	expect_masked 0,9,1 gfx906 "is read only up to \"9\", $unknown"
	expect_masked -1 "" "is read only up to \"-1\", $unknown"
	expect_masked $'GPU-\e' "" "is read only up to \"GPU-\\x1b\", $unknown"
}

test_without_a_driver_the_simulator_is_suggested() {
	expect_refusal 1 simulated --deny kfd=ENOENT -- info
	expect_output /dev/kfd "hsalite-sim --"
	expect_refusal 1 simulated --deny kfd=EACCES -- info
	expect_output "Permission denied" usermod
	simulated --deny kfd=ENOENT -- info --json >report.json || true
	expect_json '[.gpus, (.error | test("/dev/kfd"))]' '[[],true]'
}

run_case "$@"
