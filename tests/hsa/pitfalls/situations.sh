#!/usr/bin/env bash
# The situations that need a machine of their own, or that end their process.
#
# The arguments after the case are the program in the standard API, the one that also uses hsalite's
# own, and the folders of the runtimes: hsalite's first and then, as the control, AMD's.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

sim=$HSALITE_TEST_BIN/hsalite-sim
hsalite=$HSALITE_TEST_BIN/hsalite
standard=$2
client=$3
runtimes=("${@:4}")
export LD_LIBRARY_PATH=${runtimes[0]}
unset ROCR_VISIBLE_DEVICES HSA_XNACK

# expect_gpus LIST OPTION...: a kernel runs on each GPU, and these are they. See run_on_every_gpu.
expect_gpus() {
	expect_status 0 "$sim" "${@:2}" -- "$standard" run_on_every_gpu
	expect_output "GPUs:${1:+ }$1."
}

on_every_runtime() {
	local runtime
	for runtime in "${runtimes[@]}"; do
		LD_LIBRARY_PATH=$runtime "$@"
	done
}

# Puts the topology of a machine with one such GPU into ./machine, for a test to alter.
copy_machine() {
	rm -rf machine
	"$sim" --gpu "$1" -- cp -r /sys/class/kfd/kfd/topology machine
}

# set_property FILE KEY VALUE, in the GPU's node of ./machine.
set_property() {
	sed -i "/^$2 /d" "machine/nodes/1/$1"
	echo "$2 $3" >>"machine/nodes/1/$1"
}

test_a_gfx803_on_either_side_is_named_and_the_other_gpu_works() {
	expect_gpus gfx1102@06/1 --gpu gfx803 --gpu gfx1102
	expect_output 'node 1 (gfx803, 0000:03:00.0): hsalite supports gfx900'
	expect_gpus gfx906@03/1 --gpu gfx906 --gpu gfx803
	expect_output 'node 2 (gfx803, 0000:06:00.0): hsalite supports gfx900'
}

# The simulator's device files belong to the user's group. Only root can give them to another.
test_a_refused_device_is_named_with_the_group_that_owns_it() {
	local group=video device
	((EUID == 0)) || group=$(id -gn)
	for device in kfd:/dev/kfd render0:/dev/dri/renderD128; do
		# shellcheck disable=SC2016 # the inner shell expands them
		expect_status 1 "$sim" --deny "${device%:*}=EACCES" -- \
			sh -c 'chgrp "$0" "$HSALITE_SIM_ROOT$1" && exec "$2" run_on_every_gpu' \
			"$group" "${device#*:}" "$standard"
		expect_output "cannot open ${device#*:}: Permission denied" "usermod -aG $group "
	done
}

test_a_container_with_one_of_three_render_nodes_has_one_gpu_and_no_link_to_the_others() {
	local gpus=(--gpu gfx906 --gpu gfx1102 --gpu gfx906) error
	expect_gpus 'gfx906@03/3 gfx1102@06/3 gfx906@09/3' "${gpus[@]}"
	for error in ENOENT EPERM EACCES; do
		expect_gpus gfx906@03/1 "${gpus[@]}" --deny render1=$error --deny render2=$error
		expect_gpus gfx1102@06/1 "${gpus[@]}" --deny render0=$error --deny render2=$error
		expect_gpus gfx906@09/1 "${gpus[@]}" --deny render0=$error --deny render1=$error
	done
	on_every_runtime expect_gpus gfx1102@06/1 "${gpus[@]}" --deny gpu0 --deny gpu2
}

# expect_selection MASK LIST BUS...: both runtimes choose LIST, and hsalite tells why not the rest.
expect_selection() {
	local -x ROCR_VISIBLE_DEVICES=$1
	local bus
	on_every_runtime expect_gpus "$2" --machine machine
	output=$("$sim" --machine machine -- "$hsalite" info 2>&1) || [[ -z $2 ]]
	for bus in "${@:3}"; do
		expect_output "0000:$bus:00.0): ROCR_VISIBLE_DEVICES"
	done
}

test_rocr_visible_devices_selects_as_on_amds_runtime_and_info_says_why() {
	"$sim" --gpu gfx906 --gpu gfx1102 -- cp -r /sys/class/kfd/kfd/topology machine
	set_property properties unique_id $((0x12ab000000000001))
	sed -i "s/^unique_id .*/unique_id $((0x12cd000000000002))/" machine/nodes/2/properties

	expect_selection '' '' 03 06
	expect_selection -1 '' 03 06
	expect_selection 1,0 'gfx1102@06/2 gfx906@03/2'
	expect_selection 0,0 gfx906@03/1 06
	expect_selection 0,9,1 gfx906@03/1 06
	expect_selection GPU-XX '' 03 06
	expect_selection GPU-12cd gfx1102@06/1 03
	expect_selection gpu-12CD000000000002,0 'gfx1102@06/2 gfx906@03/2'
	expect_selection GPU-12 '' 03 06 # it fits both
}

test_a_process_ends_cleanly_with_work_running() {
	local situation target
	for target in gfx906 gfx1102; do
		expect_status 0 "$sim" --gpu $target -- "$standard" exit_with_live_queues
		expect_no_output hsalite
		for situation in shut_down_from_{an_early_atexit,a_late_atexit,a_destructor} \
			exit_from_a_callback; do
			expect_status 0 "$sim" --gpu $target -- "$standard" "$situation"
			expect_output 'hsa_shut_down gives 0'
			expect_no_output hsalite 'gives 0x'
		done
	done
}

test_a_queue_passes_the_drivers_checks_with_and_without_sizes_in_sysfs() {
	local target
	for target in gfx906 gfx942 gfx1102; do
		copy_machine $target
		expect_status 1 grep -q cwsr_size machine/nodes/1/properties
		expect_gpus $target@03/1 --machine machine
		# No formula gives these, so they can only be read.
		set_property properties ctl_stack_size $((0x9000))
		set_property properties cwsr_size $((0x1809000))
		expect_gpus $target@03/1 --machine machine
	done
}

# The driver has its own sizes and does not tell them, as when a kernel changes its formula.
test_a_refused_queue_shows_the_error_and_the_sizes() {
	copy_machine gfx1102
	set_property properties ctl_stack_size $((0x9000))
	set_property properties cwsr_size $((0x1809000))
	# shellcheck disable=SC2016 # the inner shell expands them
	expect_status 1 "$sim" --machine machine -- sh -c '
		sed -i "/^cwsr_size/d; /^ctl_stack_size/d" "$HSALITE_SIM_ROOT/sys/devices/virtual/kfd/kfd/topology/nodes/1/properties"
		exec "$@"' sh "$hsalite" run "$HSALITE_TEST_KERNELS/gfx1102/situations.co" store null u32:0
	# What Linux's kfd_queue.c computes for this card.
	expect_output 'CREATE_QUEUE (Invalid argument)' "save area of $((0xaac000))" \
		"$((0xaa4000)) per XCC" "control stack of $((0x4000))"
}

test_sizes_follow_a_page_size_of_64_kib() {
	local target
	for target in gfx906 gfx942 gfx1102; do
		expect_status 0 "$sim" --64k-pages --gpu $target -- "$standard" use_large_pages
		expect_status 0 "$sim" --64k-pages --gpu $target -- "$client" scratch_fits 1024
	done
	expect_status 0 "$sim" --64k-pages --small-bar -- "$standard" use_large_pages
}

test_a_store_past_a_buffer_is_measured_in_pages_of_64_kib() {
	local run=("$sim" --64k-pages -- "$hsalite" run "$HSALITE_TEST_KERNELS/gfx1102/situations.co")
	expect_status 0 "${run[@]}" uses_its_stack --grid 64 --block 64 out:out:256 u32:68
	expect_status 1 "${run[@]}" uses_its_stack --grid 64 --block 64 out:out:128 u32:68
	expect_output 'bytes past the end of a 128-byte buffer'
}

# 160 KB for each lane of every wave that this card can hold would be 5 GB.
test_a_small_card_runs_fewer_waves_with_much_scratch_or_names_kernel_and_size() {
	copy_machine gfx1102
	set_property mem_banks/0/properties size_in_bytes $((2 << 30))
	expect_status 0 "$sim" --machine machine -- "$client" scratch_fits 160000
	set_property mem_banks/0/properties size_in_bytes $((64 << 20))
	expect_status 0 "$sim" --machine machine -- "$client" scratch_fits 160000
	set_property mem_banks/0/properties size_in_bytes $((16 << 20))
	expect_status 0 "$sim" --machine machine -- "$client" scratch_is_refused 160000
}

# A wave may have just under 8 MiB, so a lane has 128 KiB in wave64 and 256 KiB in wave32.
test_scratch_over_the_hardwares_limit_names_kernel_and_size() {
	expect_status 0 "$sim" --gpu gfx906 -- "$client" scratch_fits 131056
	expect_status 0 "$sim" --gpu gfx906 -- "$client" scratch_is_refused 160004
	expect_status 0 "$sim" --gpu gfx1102 -- "$client" scratch_is_refused 300004
}

test_without_saved_waves_a_wild_store_lists_both_busy_queues() {
	local driver
	for driver in --linux=6.1 --no-cwsr; do
		expect_status 0 "$sim" $driver -- \
			"$client" a_wild_store_is_blamed_on_its_wave_or_on_every_busy_queue
		expect_output 'was running kernel behaves' 'was running kernel stores_wildly'
	done
}

expect_atomics_only_where_the_link_has_them() {
	expect_status 0 "$sim" -- "$standard" add_atomically_in_host_memory
	expect_output 'atomics of 32 bits: 1, of 64 bits: 1'
	expect_status 125 "$sim" --no-pcie-atomics -- "$standard" add_atomically_in_host_memory
	expect_output 'atomics of 32 bits: 0, of 64 bits: 0' \
		'hsalite-sim: rule 28 (atomics on host memory need PCIe atomics): a wave'
}

test_without_pcie_atomics_the_link_says_so_and_the_simulator_flags_the_access() {
	on_every_runtime expect_atomics_only_where_the_link_has_them
}

expect_load() {
	expect_status 0 "$sim" --machine machine -- "$standard" load_and_run "$1"
	expect_output "status $2"$'\n'
}

# expect_features SRAMECC XNACK: an object loads on such a GPU unless it asks for the opposite.
expect_features() {
	local sramecc xnack file name
	for sramecc in any on off; do
		for xnack in any on off; do
			file=$HSALITE_TEST_KERNELS/gfx90a/situations-sramecc-$sramecc-xnack-$xnack.co
			if [[ $sramecc =~ any|$1 && $xnack =~ any|$2 ]]; then
				on_every_runtime expect_load "$file" 0
				continue
			fi
			on_every_runtime expect_load "$file" 0x100d # INCOMPATIBLE_ARGUMENTS
			expect_status 1 "$sim" --machine machine -- "$hsalite" run "$file" store null u32:0
			for name in "sramecc=$sramecc:xnack=$xnack" "sramecc=$1:xnack=$2"; do
				expect_output "gfx90a$(sed -E 's/^/:/; s/:\w+=any//g; s/=on/+/g; s/=off/-/g' <<<"$name")"
			done
		done
	done
}

test_an_object_loads_where_its_xnack_and_sramecc_allow_or_both_names_are_shown() {
	local has_sramecc=0x4000000 capability # Linux, uapi kfd_sysfs.h
	copy_machine gfx90a
	HSA_XNACK=0 expect_features on off
	HSA_XNACK=1 expect_features on on
	capability=$(sed -n 's/^capability //p' machine/nodes/1/properties)
	set_property properties capability $((capability & ~has_sramecc))
	HSA_XNACK=0 expect_features off off
	HSA_XNACK=1 expect_features off on
}

run_case "$@"
