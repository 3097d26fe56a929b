#!/usr/bin/env bash
# The machines that the options describe: named, copied from sysfs, and with access denied.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

nodes=/sys/class/kfd/kfd/topology/nodes

# has_gpus LIST OPTION...
has_gpus() {
	works list_gpus "${@:2}"
	expect_equal "$output" "$1"
}

# refused DIRECTORY TEXT
refused() {
	expect_status 2 "$sim" --machine "$1" -- true
	expect_output "cannot use the topology in $1" "$2"
}

test_the_default_is_one_gfx1102_and_gpus_can_be_added() {
	has_gpus '110002 with 32 units;'
	has_gpus '80003 with 36 units;90010 with 104 units;' --gpu gfx803 --gpu gfx90a
}

# Published topologies show a serial number for gfx906 and gfx1100, and none for gfx1102.
test_cards_with_a_serial_number_each_have_their_own() {
	expect_status 0 "$sim" --gpu=gfx{906,1100,1100,1102} -- \
		sed -n 's/^unique_id //p' "$nodes"/{1,2,3,4}/properties
	expect_equal "$(sort -u <<<"$output" | wc -l)" 4
	expect_equal "$(tail -n 1 <<<"$output")" 0
}

test_devices_can_be_denied() {
	local denial
	for denial in 'ENOENT No such file' 'EACCES Permission denied' 'EPERM Operation not'; do
		expect_status 1 "$sim" --deny "kfd=${denial%% *}" -- "$client" list_gpus
		expect_output "/dev/kfd: ${denial#* }"
		expect_status 1 "$sim" --gpu gfx906 --gpu gfx906 --deny "render1=${denial%% *}" -- \
			"$client" list_gpus
		expect_output "/dev/dri/renderD129: ${denial#* }"
	done
	has_gpus '110002 with 32 units;' --gpu gfx906 --gpu gfx1102 --deny gpu0
}

test_options_show_in_the_links_and_the_bank() {
	local files=("$nodes"/1/{io_links,mem_banks}/0/properties "$nodes/0/properties")
	expect_status 0 "$sim" -- cat "${files[@]}"
	expect_output $'flags 1\nheap_type 1' 'io_links_count 1'
	expect_status 0 "$sim" --no-pcie-atomics --small-bar -- cat "${files[@]}"
	expect_output $'flags 13\nheap_type 2' 'io_links_count 0'
}

# Prints the AtomicOps bits, 6 to 8, of DevCap2. The capability's place is in byte 0x34.
atomic_bits() {
	"$sim" "${@:2}" -- cat "/sys/bus/pci/devices/$1/config" >config
	local at=$(($(od -An -tu1 -j52 -N1 config) + 0x24))
	echo $(($(od -An -tu2 -j$at -N2 config) >> 6 & 7))
}

test_the_root_port_is_what_lacks_atomics() {
	local machine=(--machine rx7600xt-x2-no-atomics)
	expect_status 0 "$sim" "${machine[@]}" -- readlink /sys/bus/pci/devices/0000:06:00.0
	expect_output /0000:00:03.0/0000:04:00.0/0000:05:00.0/0000:06:00.0
	expect_equal "$(atomic_bits 0000:00:03.0 "${machine[@]}")" 0
	expect_equal "$(atomic_bits 0000:04:00.0 "${machine[@]}")" 1
	expect_equal "$(atomic_bits 0000:06:00.0 "${machine[@]}")" 6
	expect_equal "$(atomic_bits 0000:00:02.0)" 6
}

test_a_copy_of_a_topology_replays_it() {
	"$sim" --gpu gfx942 --gpu gfx1100 --no-pcie-atomics --small-bar -- cp -r "$nodes" .
	mkdir again
	"$sim" --machine . -- cp -r "$nodes" again
	diff -r nodes again/nodes
	works run_on_every_gpu --machine .
}

# node NUMBER LINE...
node() {
	mkdir -p "copy/nodes/$1"
	printf '%s\n' "${@:2}" >"copy/nodes/$1/properties"
}

test_defaults_complete_a_partial_copy() {
	node 5 'simd_count 240' 'gfx_target_version 90006' 'drm_render_minor 0' 'novelty 12'
	works run_on_every_gpu --machine copy
	expect_status 0 "$sim" --machine copy -- cat $nodes/1/properties
	expect_output 'novelty 12' 'drm_render_minor 128'
}

test_a_copy_is_refused_for_what_it_lacks() {
	mkdir copy
	refused copy 'lacks a nodes/N/properties'
	node 1 'simd_count 64' 'device_id 4660'
	refused copy 'lacks gfx_target_version, and device 0x1234'
	node 1 'simd_count 64' 'gfx_target_version 100102'
	refused copy 'gfx1012 is not among the targets'
	node 1 'simd_count 64' 'gfx_target_version 110002' 'simd_per_cu 0'
	refused copy 'nodes/1/properties:3: simd_per_cu is 0'
	node 1 'simd_count 64' 'gfx_target_version 110002' 'drm_render_minor 130'
	node 2 'simd_count 64' 'gfx_target_version 110002' 'drm_render_minor 130'
	refused copy 'a render node of its own'
}

test_published_topologies_work_or_are_refused_by_name() {
	local folder=$repository/../shared/topologies
	if [[ ! -d $folder ]]; then
		echo "Skipped: there are no published topologies in $folder."
		exit 77
	fi
	has_gpus '90006 with 60 units;110002 with 28 units;100302 with 32 units;' \
		--machine "$folder/gfx906-gfx1102-gfx1032"
	has_gpus "$(printf '90010 with 104 units;%.0s' {1..8})" --machine "$folder/gfx90a-8x-xgmi"
	works run_on_every_gpu --machine "$folder/gfx942-mi300x-xgmi"
	works run_on_every_gpu --machine "$folder/gfx900-old-kernel"
	works run_on_every_gpu --machine "$folder/gfx1100"
	has_gpus '90500 with 256 units;' --machine "$folder/gfx950"
	has_gpus '120001 with 64 units;' --machine "$folder/gfx1201"
	refused "$folder/gfx902-apu-old-kernel" 'is an APU'
}

# The sizes and the mask are those of a real MI300X.
test_linux_7_3_states_the_save_area_and_recommends_engines() {
	local files=("$nodes"/1/{.,io_links/0}/properties)
	expect_status 0 "$sim" --gpu gfx942 --linux 7.3 -- cat "${files[@]}"
	expect_output $'cwsr_size 23203840\n' $'ctl_stack_size 12288\n' $'engine_id_mask 3\n' \
		"capability $((0xac77a280))"
	expect_status 0 "$sim" --gpu gfx942 -- cat "${files[@]}"
	expect_no_output cwsr_size
	expect_status 0 "$sim" --gpu gfx942 --linux 7.3 --64k-pages -- cat "${files[@]}"
	expect_output $'ctl_stack_size 12288\n'
}

# recommends MASKS NODE OPTION...: of that node's xGMI links.
recommends() {
	expect_status 0 "$sim" --hive "${@:3}" -- sh -c "cat $nodes/$2/io_links/[1-9]/properties"
	expect_output 'type 11'
	expect_equal "$(sed -n 's/.*engine_id_mask //p' <<<"$output" | xargs)" "$1"
}

# The masks are those of real machines with gfx90a and with eight MI300X.
test_the_links_of_a_hive_recommend_xgmi_engines() {
	recommends '28 28' 1 --gpu=gfx90a{,,}
	recommends '16384 4 1024 256 16 64 4096' 2 --gpu=gfx942{,,,,,,,}
}

# edit FILE TEXT: a fresh copy of a gfx906's topology, in which that file of the GPU has the text.
edit() {
	rm -rf copy
	mkdir copy
	"$sim" --gpu gfx906 -- cp -r --no-preserve=mode "$nodes" copy
	printf '%b\n' "$2" >"copy/nodes/1/$1"
}

test_an_edited_number_is_read_as_meant() {
	local bank=mem_banks/0/properties text
	for text in 'size_in_bytes\t8589934592' '  size_in_bytes   8589934592 \r' \
		'# half\n\nsize_in_bytes 0x200000000' 'size_in_bytes 08589934592'; do
		edit $bank "$text"
		expect_status 0 "$sim" --machine copy -- cat $nodes/1/$bank
		expect_output $'size_in_bytes 8589934592\n'
	done
}

test_an_edited_line_that_is_unclear_is_refused_by_its_number() {
	local bank=mem_banks/0/properties text
	for text in size_in_bytes{' 8G',' 8,589',' 8 589',=8,' -1',' 8.5',' 8e9',' 0x',} \
		'size_in_bytes 18446744073709551616' 'Size_in_bytes 8' 'size_in_byte 8' 'flags 1' \
		'width 4294967296' '?!'; do
		edit $bank "flags 0\n$text"
		refused copy "nodes/1/$bank:2: "
	done
	edit $bank 'flags 0\0'
	refused copy 'is not plain text'
	for text in 65536 12ab; do
		edit gpu_id $text
		refused copy 'nodes/1/gpu_id:1: '
	done
	edit properties "simd_count 240\ngfx_target_version 90006\n$(printf 'key%s 1\n' {1..40})"
	refused copy 'one unknown key too many'
}

test_an_edit_that_leaves_half_of_something_is_refused() {
	edit io_links/0/properties 'type 2'
	refused copy 'io_links/0/properties lacks node_to'
	edit properties 'gfx_target_version 90006'
	refused copy 'lacks a simd_count'
	edit properties 'simd_count 240\ngfx_target_version 90006\ncwsr_size 8192'
	refused copy 'needs a ctl_stack_size'
	edit name vega20
	mv copy/nodes/{1,256}
	refused copy 'nodes/256 needs a number from 0 to 255'
}

test_entries_after_a_deleted_one_are_read() {
	edit io_links/0/properties 'type 2\nnode_to 0\nweight 77'
	mv copy/nodes/1/io_links/{0,3}
	expect_status 0 "$sim" --machine copy -- cat $nodes/1/io_links/0/properties
	expect_output 'weight 77'
}

run_case "$@"
