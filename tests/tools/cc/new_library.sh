#!/usr/bin/env bash
# hsalite-cc with the device library of ROCm 6.4.3. Each case gets the library's prefix.
# shellcheck source=tests/tools/cc/objects.sh
source "$(dirname -- "$0")/objects.sh"

test_new_library_allocates_on_the_gpu_for_gfx11() {
	compile_everything --gpu gfx1102 --device-libs "$1"
	expect_output hidden_heap_v1
}

test_device_library_is_named_by_folder_prefix_or_variable() {
	local folder=$1/lib/amdgcn/bitcode
	expect_equal "$("$cc" --device-libs "$1" --which device-libs)" "$folder"
	expect_equal "$("$cc" "--rocm-device-lib-path=$folder" --which device-libs)" "$folder"
	expect_equal "$(HSALITE_DEVICE_LIBS=$1 "$cc" --which device-libs)" "$folder"
}

test_isa_numbers_are_those_of_amds_files() {
	local name number
	write_small
	for name in 900 90a 942 1030 1151 {9,9-4,10-1,10-3,11,12}-generic; do
		number=$(llvm-dis "$1/lib/amdgcn/bitcode/oclc_isa_version_$name.bc" -o - |
			sed -n 's/^@__oclc_ISA_version.* i32 \([0-9]*\),.*/\1/p')
		# The compiler may be too old for a processor, but the command is shown before it runs.
		output=$("$cc" --show-commands --gpu "gfx$name" -S small.hip -o out.s 2>&1) || true
		expect_output "-DOCLC_ISA=$number "
	done
}

run_case "$@"
