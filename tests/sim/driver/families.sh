#!/usr/bin/env bash
# What differs on the APUs, RDNA2, RDNA4 and gfx950. rules.sh has the mistakes that go with it.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

nodes=/sys/class/kfd/kfd/topology/nodes
device=/sys/class/drm/renderD128/device

test_each_target_takes_the_save_area_that_linux_computes() {
	local linux
	for linux in 6.1 6.12 7.3; do
		works save_area_of_every_gpu --linux $linux --gpu=mi300a \
			--gpu=gfx{90c,950,1030,1036,1103,1150,1151,1201}
	done
}

# The size is a real machine's.
test_linux_6_12_states_the_save_area_of_a_gfx1151_unless_it_errs() {
	expect_status 0 "$sim" --gpu gfx1151 -- cat $nodes/1/properties
	expect_output "cwsr_size $((0x124c000))"
	expect_status 0 "$sim" --gpu gfx1151 --small-save-area -- cat $nodes/1/properties
	expect_no_output cwsr_size
}

test_each_family_runs_a_kernel() {
	local profile
	for profile in --linux=7.3 --chaos={1,2}; do
		works run_on_every_gpu --gpu=mi300a --gpu=gfx{90c,1030,1036,1103,1151,1201} "$profile"
	done
}

test_gfx10_1_takes_a_queue_and_runs_nothing() {
	expect_status 125 "$sim" --gpu gfx1010 -- "$client" save_area_of_every_gpu
	expect_output 'the simulator only lists GPU 0'
}

# gets TEXT OPTION...: in MiB, after the 1 MiB that the client's event page has broken into.
gets() {
	works take_vram_and_then_gtt --ram 64G "${@:2}"
	expect_equal "$output" "$1"
}

# A card's and a carve-out's page tables take 8 MiB. GTT is half of the RAM, and 3/8 on Linux 6.1.
test_the_kernel_decides_between_the_carve_out_and_gtt() {
	local apu=(--gpu gfx1151)
	gets '504 available, 504 of VRAM, 24575 of GTT' "${apu[@]}" --linux 6.1
	gets '32760 available, 32760 of VRAM, 7 of GTT' "${apu[@]}"
	gets '32760 available, 32760 of VRAM, 7 of GTT' "${apu[@]}" --carve-out 64G
	gets '32767 available, 32767 of VRAM, 0 of GTT' "${apu[@]}" --linux 7.3
	gets '32760 available, 32760 of VRAM, 32767 of GTT' "${apu[@]}" --linux 7.3 --carve-out 32G
	gets '16360 available, 16360 of VRAM, 32767 of GTT' --gpu gfx1102
}

# The driver leaves a 64th of the RAM, and 1.5 GiB more, to the rest of the system.
test_raising_ttms_limit_helps_up_to_what_the_system_keeps() {
	gets '49151 available, 49151 of VRAM, 0 of GTT' --gpu gfx1151 --linux 7.3 --ttm-limit 48G
	gets '62975 available, 62975 of VRAM, 0 of GTT' --gpu gfx1151 --linux 7.3 --ttm-limit 100G
}

test_vram_that_is_gtt_counts_by_the_page() {
	works freed_vram_returns_to_the_budget --gpu gfx1103 --linux 7.3
}

# shows TEXT OPTION...: the bank, the carve-out and GTT in MiB, and then TTM's limit in pages.
shows() {
	local bank vram gtt pages
	expect_status 0 "$sim" "${@:2}" -- sh -c "sed -n 's/^size_in_bytes //p' $nodes/1/mem_banks/0/properties
		cat $device/mem_info_vram_total $device/mem_info_gtt_total /sys/module/ttm/parameters/pages_limit"
	read -r bank vram gtt pages <<<"${output//$'\n'/ }"
	expect_equal "$((bank >> 20)) $((vram >> 20)) $((gtt >> 20)) $pages" "$1"
}

# rocminfo gave the first two 125829120 and 28680624 KiB.
test_sysfs_explains_an_apus_memory() {
	shows '122880 512 122880 31457280' --machine strix-halo
	shows '28008 8192 28008 7170156' --machine radeon-780m-laptop
	shows '8192 8192 28008 7170156' --machine radeon-780m-laptop --linux 6.1
	shows '98304 98304 16384 4194304' --gpu gfx1151 --linux 7.3 --carve-out 96G --ram 32G
	shows '16384 512 16384 262144' --gpu gfx1151 --ram 32G --64k-pages
	shows '65536 0 65536 16777216' --gpu mi300a --ram 128G --linux 7.3
}

test_a_copy_keeps_its_apus_bank_until_an_option_sizes_it() {
	"$sim" --machine radeon-780m-laptop --linux 6.1 -- cp -r $nodes .
	shows '8192 8192 28008 7170156' --machine .
	shows '40960 512 40960 10485760' --machine . --ttm-limit 40G
	mkdir halo
	"$sim" --machine strix-halo -- cp -r $nodes halo
	shows '122880 512 122880 31457280' --machine halo
}

test_an_apu_has_atomics_and_a_large_bar_whatever_the_cards_have() {
	local options=(--machine rx9070xt-and-ryzen --no-pcie-atomics --small-bar)
	expect_status 0 "$sim" "${options[@]}" -- cat "$nodes"/1/{io_links,mem_banks}/0/properties
	expect_output $'flags 13\nheap_type 2'
	expect_status 0 "$sim" "${options[@]}" -- cat "$nodes"/2/{io_links,mem_banks}/0/properties
	expect_output $'flags 1\nheap_type 1'
}

test_an_mi300a_is_linked_to_its_host_by_xgmi_even_in_a_partial_copy() {
	mkdir -p nodes/1
	printf '%s\n' 'simd_count 912' 'gfx_target_version 90402' 'device_id 29856' >nodes/1/properties
	expect_status 0 "$sim" --machine . -- cat "$nodes"/1/{io_links/0,.}/properties
	expect_output $'type 11\n' $'weight 13\n' $'num_xcc 6\n'
}

test_sizes_and_faults_that_do_not_fit_the_machine_are_refused() {
	local size
	for size in 0G 8 8K 1.5G -1G G 99999999999999999999M; do
		expect_status 2 "$sim" --ram "$size" -- true
		expect_output 'such as 512M or 96G'
	done
	expect_status 2 "$sim" --gpu mi300a --carve-out 1G -- true
	expect_output 'is for a Ryzen APU'
	expect_status 2 "$sim" --gpu gfx1150 --small-save-area -- true
	expect_output 'is for a gfx1151'
	expect_status 2 "$sim" --gpu gfx1151 --small-save-area --linux 7.3 -- true
	expect_output 'leave out --linux'
}

# has_xnack TEXT OPTION...
has_xnack() {
	works tell_xnack "${@:2}"
	expect_equal "$output" "$1"
}

test_only_a_gfx90c_by_itself_starts_with_xnack() {
	has_xnack 'on at first; Success' --gpu gfx90c
	has_xnack 'on at first; Success' --gpu gfx90c --gpu gfx1030 --deny gpu1
	has_xnack 'off at first; Success' --gpu gfx90c --gpu gfx950
	has_xnack 'off at first; Operation not permitted' --gpu gfx90c --gpu gfx1030
}

test_sdma_takes_packets_in_both_styles() {
	works copies_in_both_styles --gpu gfx1151
	works copies_in_both_styles --gpu gfx1201
}

test_gfx12_has_wider_fields_for_windows_and_scratch() {
	works wide_window --gpu gfx1201
	works scratch_beyond_gfx11 --gpu gfx1201
}

test_only_a_gfx1036_with_its_old_firmware_lacks_gws() {
	works ask_for_gws --gpu gfx1030
	expect_status 1 "$sim" --gpu gfx1036 -- "$client" ask_for_gws
	expect_output 'ALLOC_QUEUE_GWS: No such device'
}

run_case "$@"
