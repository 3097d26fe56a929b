#!/usr/bin/env bash
# hsalite doctor, on simulated machines with one fault each.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

# examine STATUS [SIMULATOR OPTION...]: leaves the findings in report.json. With $change, that
# command first edits the simulated machine's /sys, from within that folder.
examine() {
	local status=0
	export -f patch
	# shellcheck disable=SC2016 # for the inner shell
	hsalite-sim "${@:2}" -- bash -ec \
		'(cd "$HSALITE_SIM_ROOT/sys" && chmod u+w bus/pci/devices/*/{config,uevent} && eval "$0"); exec hsalite doctor --json' \
		"${change:-}" >report.json || status=$?
	((status == $1)) || failed "doctor exited with $status: $(<report.json)"
	expect_json '.kernels_can_run' "$( ((status)) && echo false || echo true)"
	expect_json 'all(.findings[]; .level == "ok" or (.remedy | length > 10))' true
}

# expect_finding LEVEL TOPIC TEXT...
expect_finding() {
	output=$(jq -r --arg level "$1" --arg topic "$2" \
		'.findings[] | select(.level == $level and .topic == $topic) | .text + ". " + .remedy' \
		report.json)
	expect_output "${@:3}"
}

# The simulator's PCI Express capability is at 0x58; DevCap2 is 0x24 into it, and DevCtl2 0x28.
readonly pci=bus/pci/devices/0000
readonly capabilities=$((0x58 + 0x24)) control=$((0x58 + 0x28))

test_a_healthy_machine_really_launches() {
	examine 0 --gpu gfx906 --gpu gfx1102 --stats dispatches.txt
	expect_json '[.findings[] | select(.level == "warning" or .level == "problem")]' '[]'
	expect_finding ok launch "GPU 0" "GPU 1"
	(($(wc -l <dispatches.txt) >= 4)) || failed "too few kernels ran: $(<dispatches.txt)"
}

test_the_root_ports_that_block_atomics_are_named() {
	examine 0 --machine rx7600xt-x2-no-atomics
	expect_finding warning atomics "root port 0000:00:02.0" "root port 0000:00:03.0" "Move the card"
	expect_status 0 simulated --machine rx7600xt-x2-no-atomics -- doctor
	expect_output "root port 0000:00:02.0" "-> Move the card" "Kernels can run."
}

test_other_ports_that_block_atomics_are_named() {
	change="patch $pci:02:00.0/config $capabilities '\0'" examine 0 --no-pcie-atomics
	expect_finding warning atomics "switch port 0000:02:00.0 does not route"
	change="patch $pci:01:00.0/config $control '\x80'" examine 0 --no-pcie-atomics
	expect_finding warning atomics "switch port 0000:01:00.0 is set to block"
	change="patch $pci:00:02.0/config $capabilities '\x80'" examine 0 --no-pcie-atomics
	expect_finding warning atomics "root port 0000:00:02.0" # it completes only 32 bits
	change="patch $pci:00:02.0/config $capabilities '\x80\x01'" examine 0 --no-pcie-atomics
	expect_finding warning atomics "every port on the way supports them"
	change="patch $pci:02:00.0/config $((0x58)) '\x05\x58'" examine 0 --no-pcie-atomics
	expect_finding warning atomics "bridge 0000:02:00.0" # its list of capabilities is a loop
}

# Linux gives an ordinary user the first 64 bytes.
test_a_user_is_told_that_naming_the_port_needs_root() {
	change="truncate -s 64 $pci:*/config" examine 0 --no-pcie-atomics
	expect_finding warning atomics "no PCIe atomics" "sudo hsalite doctor"
}

test_a_missing_or_forbidden_driver_is_a_problem() {
	change="rm -r module/amdgpu" examine 1 --deny kfd=ENOENT
	expect_finding problem driver /dev/kfd "--device /dev/kfd" hsalite-sim
	expect_finding warning driver "not loaded" modprobe
	examine 1 --deny kfd=EACCES
	expect_finding problem permissions usermod
	examine 1 --deny kfd=EPERM
	expect_finding problem permissions cgroup
}

test_hidden_and_unsupported_gpus_are_explained() {
	examine 0 --gpu gfx1102 --gpu gfx803 --gpu gfx906 --deny gpu2
	expect_finding warning gpus gfx803 "Use AMD's runtime" "node 3"
	examine 1 --gpu gfx906 --gpu gfx803 --deny render0=EACCES
	expect_finding problem gpus renderD128 usermod gfx803
	expect_json '[.findings[] | select(.level == "problem")] | length' 2
	ROCR_VISIBLE_DEVICES=7 examine 1
	expect_finding problem gpus ROCR_VISIBLE_DEVICES "unset the variable"
}

test_a_card_that_the_driver_leaves_out_is_found() {
	local forget="rm -r devices/virtual/kfd/kfd/topology/nodes/2"
	change=$forget examine 0 --gpu gfx906 --gpu gfx1102 --no-pcie-atomics --small-bar
	expect_finding warning gpus "does not offer the GPU at 0000:06:00.0" "root port 0000:00:03.0"
	change="$forget; echo DRIVER=vfio-pci >$pci:06:00.0/uevent" \
		examine 0 --gpu gfx906 --gpu gfx1102 --small-bar
	expect_finding warning gpus "0000:06:00.0 is bound to vfio-pci"
}

test_stray_variables_are_named() {
	HSA_OVERRIDE_GFX_VERSION=10.3.0 HIP_VISIBLE_DEVICES=$'\e1' HSA_TOOLS_LIB=x examine 0
	expect_finding note variables HSA_OVERRIDE_GFX_VERSION=10.3.0 "unset HSA_OVERRIDE_GFX_VERSION"
	expect_finding warning runtime "gfx1030 code cannot run"
	expect_finding note variables 'HIP_VISIBLE_DEVICES=\x1b1'
	expect_finding warning runtime "ignoring HSA_TOOLS_LIB" "Unset it"
}

test_each_documented_variable_of_amds_runtime_is_noted_and_none_is_called_ignored() {
	local name names
	# shellcheck disable=SC2016 # the backquotes are Markdown
	mapfile -t names < <(grep -oP '^\| `\KHSA_[A-Z_]+(?=`)' "$repository/docs/environment.md")
	((${#names[@]} > 10)) || failed "too few variables: ${names[*]}"
	export "${names[@]/%/=0}" HSA_OVERRIDE_GFX_VERSION=11.0.0 HSA_CU_MASK=0:0-3
	examine 0 --gpu gfx1102
	expect_json '[.findings[] | select(.topic == "runtime")]' '[]'
	output=$(jq -r '.findings[] | select(.topic == "variables") | .text' report.json)
	for name in "${names[@]}"; do
		expect_output "$name="
	done
}

test_an_override_is_said_to_relabel_only_if_its_node_is_a_gpu() {
	HSA_OVERRIDE_GFX_VERSION_0=11.0.0 HSA_OVERRIDE_GFX_VERSION_1=11.0.0 examine 0 --gpu gfx1102
	expect_finding warning runtime "HSA_OVERRIDE_GFX_VERSION_0, which names no GPU"
	expect_finding note variables "HSA_OVERRIDE_GFX_VERSION_1=11.0.0 lets"
	expect_no_output VERSION_0
}

# examine_with_serials STATUS SERIAL...: a GPU for each.
examine_with_serials() {
	local node change=true gpus=()
	for ((node = 1; node < $#; node++)); do
		change+="; sed -i 's/^unique_id .*/unique_id $((${*:node+1:1}))/'"
		change+=" devices/virtual/kfd/kfd/topology/nodes/$node/properties"
		gpus+=(--gpu gfx906)
	done
	examine "$1" "${gpus[@]}"
}

test_a_uuid_that_several_gpus_share_is_named() {
	local serials=(0x1234000000000001 0x1234000000000002 0x1234000000000001)
	ROCR_VISIBLE_DEVICES=GPU-1234000000000001 examine_with_serials 1 "${serials[@]}"
	expect_finding warning runtime "hides every GPU" "several GPUs share that UUID" "instead: 0, 2"
	expect_finding problem gpus "fits the UUIDs of several GPUs"
	ROCR_VISIBLE_DEVICES=GPU-1234000000000002,GPU-1234 examine_with_serials 0 "${serials[@]}"
	expect_finding warning runtime 'read only up to "GPU-1234"' "Give more digits"
	expect_json .usable_gpus 1
	ROCR_VISIBLE_DEVICES=GPU-XX examine_with_serials 1 0 0
	expect_finding warning runtime "without a serial number share that UUID"
}

test_the_bar_and_debug_support_are_examined() {
	examine 0 --small-bar --linux 6.1
	expect_finding note bar "Resizable BAR"
	expect_finding note debugging "Linux 6.5"
}

test_without_cwsr_kernels_run_and_debugging_is_not_promised() {
	examine 0 --no-cwsr
	expect_finding warning driver "no debugging" amdgpu.cwsr_enable=0
	expect_json '[.findings[] | select(.topic == "debugging")]' '[]'
	expect_status 0 simulated --no-cwsr -- run "$kernels/tools-hello.co" quiet out:out:4
	expect_equal "$output" ""
	expect_equal "$(numbers d4 out)" 10
	expect_refusal 1 simulated --no-cwsr -- debug "$kernels/tools-hello.co" quiet null </dev/null
	expect_output cwsr_enable=0
}

test_the_users_own_log_is_not_taken_for_findings() {
	HSALITE_LOG=1 examine 0
	expect_json '[.findings[] | select(.level == "warning")]' '[]'
}

test_a_limited_address_space_is_named() {
	ulimit -v $((1 << 37))
	examine 0
	expect_finding warning limits "128 TiB" "ulimit -v unlimited"
}

test_a_launch_that_takes_too_long_is_a_problem() {
	expect_status 1 simulated doctor --timeout 0.000001
	expect_output "GPU 0 was still" "Kernels cannot run."
}

test_a_saved_report_replays_without_serial_numbers() {
	local machine=(--machine rx7900xtx-x5 --no-pcie-atomics --) uuid
	simulated "${machine[@]}" info --json >original.json
	uuid=$(jq -r '.gpus[0].uuid' original.json)
	[[ $uuid =~ ^GPU-[0-9a-f]{16}$ ]] || failed "the machine has no serial number to hide: $uuid"

	# The repeated entry is quoted in the library's messages.
	ROCR_VISIBLE_DEVICES=$uuid,$uuid expect_status 0 \
		simulated "${machine[@]}" doctor --report "my report"
	expect_equal "${output//$uuid/GPU-################}" \
		"$(<"my report/doctor.txt")"$'\n\nKernels can run.'
	expect_output "$(hsalite --version)" "Linux $(uname -r)" "interface 1."
	output=$(<"my report/log.txt")
	expect_in_order firmware "ioctl CREATE_QUEUE" "copy GPU to GPU" "running the copy kernel"
	expect_status 1 grep -rE "${uuid#GPU-}|$(printf %u "0x${uuid#GPU-}")" "my report"
	simulated --machine "my report" -- info --json >replayed.json
	diff <(jq 'del(.gpus[].uuid)' original.json) <(jq 'del(.gpus[].uuid)' replayed.json)

	expect_refusal 1 simulated doctor --report "my report"
	expect_output "not empty"
}

test_a_report_has_a_log_even_if_no_gpu_can_be_used() {
	expect_status 1 simulated --gpu gfx803 -- doctor --report saved
	output=$(<saved/log.txt)
	expect_in_order "ioctl GET_VERSION" "no GPU can be used" gfx803
	grep -qx "gfx_target_version 80003" saved/nodes/1/properties
	expect_status 1 simulated --deny kfd=EACCES -- doctor --report denied
	grep -q "Permission denied" denied/log.txt
}

test_a_report_from_a_container_replays_the_gpus_that_it_may_use() {
	expect_status 0 simulated --gpu gfx906 --gpu gfx1102 --deny gpu0 -- doctor --report saved
	simulated --machine saved -- info --json >report.json
	expect_json '[.gpus[].target]' '["gfx1102"]'
	simulated --machine saved -- run "$kernels/tools-hello.co" quiet out:out:4
	expect_equal "$(numbers d4 out)" 10
}

run_case "$@"
