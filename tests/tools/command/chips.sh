#!/usr/bin/env bash
# Overrides, an APU's memory, and the kernels that get Strix Halo wrong: docs/gpus.md.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

# compile TARGET [VGPR]: put.co, whose kernel stores 7 and may claim the VGPRs up to that one.
compile() {
	cat >put.hip <<-END
		extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(1, 1024))) void put(int *out)
		{ __asm__ volatile("" ::: "${2:-v0}"); *out = 7; }
	END
	hsalite-cc --gpu "$1" put.hip -o put.co
}

# put STATUS GPU [OPTION...]
put() {
	rm -f out.bin
	expect_status "$1" hsalite-sim --gpu "$2" -- hsalite run put.co put "${@:3}" out:out.bin:4
	(($1)) || expect_equal 7 "$(od -An -td4 out.bin | xargs)"
}

test_the_override_that_a_refusal_names_works() {
	local code gpu version
	while read -r code gpu version; do
		compile "$code"
		put 1 "$gpu"
		expect_output "HSA_OVERRIDE_GFX_VERSION=$version,"
		HSA_OVERRIDE_GFX_VERSION=$version put 0 "$gpu"
		expect_no_output hsalite:
	done <<-END
		gfx1030 gfx1031 10.3.0
		gfx1100 gfx1151 11.0.0
		gfx1200 gfx1201 12.0.0
		gfx90c gfx900 9.0.12
	END
}

test_an_unsafe_override_is_refused_with_its_reason_and_never_named() {
	local code gpu version reason
	while read -r code gpu version reason; do
		compile "$code"
		put 1 "$gpu"
		expect_no_output HSA_OVERRIDE_GFX_VERSION
		HSA_OVERRIDE_GFX_VERSION=$version put 1 "$gpu"
		expect_output "ignoring HSA_OVERRIDE_GFX_VERSION=$version for the $gpu" "$reason"
	done <<-END
		gfx1151 gfx1100 11.5.1 scalar floats
		gfx1101 gfx1102 11.0.1 workaround
		gfx900 gfx906 9.0.0 16-bit load
		gfx942 gfx950 9.4.2 8-bit floats
		gfx1010 gfx1030 10.1.0 cannot run
	END
}

# LLVM lets a block of 1024 have 192 VGPRs on gfx1100, and 128 on gfx1103.
test_a_kernel_that_needs_more_registers_than_the_real_chip_has_is_refused() {
	export HSA_OVERRIDE_GFX_VERSION=11.0.0
	compile gfx1100 v128
	put 0 gfx1100 --grid 1024 --block 1024
	put 1 gfx1103 --grid 1024 --block 1024
	expect_output "needs 136 VGPRs" "a gfx1103 has only 128" "smaller block"
	put 0 gfx1103 --grid 512 --block 512
	compile gfx1100 v127
	put 0 gfx1103 --grid 1024 --block 1024
}

# describe SIMULATOR-OPTION...: leaves what info says of the APU's memory in report.json.
describe() {
	hsalite-sim "$@" -- hsalite info --json | jq '.gpus[0].apu_memory' >report.json
}

readonly gib=$((1 << 30))

test_an_apus_memory_is_explained() {
	describe --gpu gfx1151 --linux 7.3 --ram 64G --carve-out 512M --ttm-limit 32G
	expect_json '[.limited_by, .usable_bytes, .carve_out_bytes]' "[\"ttm\",$((32 * gib)),$((gib / 2))]"
	describe --gpu gfx1151 --linux 7.3 --ram 32G --carve-out 96G
	expect_json '[.limited_by, .usable_bytes]' "[\"carve-out\",$((96 * gib))]"
	describe --gpu gfx1151 --linux 7.3 --ram 64G --carve-out 512M --ttm-limit 64G
	expect_json '[.limited_by, .usable_bytes]' "[\"ram\",$((61 * gib + gib / 2))]"
	describe --gpu gfx1102
	expect_json . null
}

test_the_limit_that_the_doctor_suggests_gives_what_it_promises() {
	local machine=(--gpu gfx1103 --linux 7.3 --ram 16G --carve-out 512M) pages
	expect_status 0 hsalite-sim "${machine[@]}" -- hsalite doctor
	expect_output "is an APU" "can have 8 GiB" "For up to 14.25 GiB"
	pages=$(grep -oP 'ttm.pages_limit=\K\d+' <<<"$output")
	describe "${machine[@]}" --ttm-limit "$((pages / 256))M"
	expect_json '.available_bytes > 14 * 1073741824' true
}

test_a_kernel_that_undersizes_strix_halo_is_named() {
	expect_status 1 hsalite-sim --gpu gfx1151 --small-save-area -- hsalite doctor
	expect_output "counts too few registers for a gfx1151" "Linux 6.18.4"
}

run_case "$@"
