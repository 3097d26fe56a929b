#!/usr/bin/env bash
# Debian's rocminfo on the three real machines: against what they printed, and against ROCr.
# shellcheck source=tests/hsa/clients/client.sh
source "$(dirname -- "$0")/client.sh"

# rocminfo 5.2.3 has no name for this flag, and leaves a blank.
extended_fine='GLOBAL; FLAGS:'
newer_fields='ASIC Revision|Coherent Host Access|Memory Properties|IOMMU Support'
newer_fields+='|Packet Processor uCode|SDMA engine uCode|Alloc Recommended Granule'

rows_on() {
	"on_$1" 0 rocminfo
	expect_output '*** Done ***'
	awk -f "$repository/tests/hsa/clients/rocminfo.awk" <<<"$output" >"$1"
}

gpu_rows() {
	awk -F '\t' '$1 ~ /^[0-9]+$/ && $1 > 1' "$1"
}

without_fields() {
	awk -F '\t' -v fields="^($1)\$" '$3 !~ fields'
}

# without_extended_fine_pool AGENT: the pools after it move up.
without_extended_fine_pool() {
	awk -F '\t' -v OFS='\t' -v agent="$1" -v flags="$extended_fine" '
		$1 != agent || $2 !~ /^pool/ { print; next }
		$3 == "Segment" { is_kept = $4 != flags; number += is_kept }
		is_kept { $2 = "pool " number; print }'
}

# Leaves the GPU rows of each side in ./ours and ./real, less what depends on software's versions:
# the fields that rocminfo 5.2.3 does not print, and the name, which comes from libdrm's list.
describe() {
	machine=(--machine "$1")
	environment=("LD_LIBRARY_PATH=$peers/lib") # gives both runtimes the same libdrm
	rows_on hsalite
	rows_on rocr

	# The one difference from ROCr: that pool of the CPU is fine-grained too, or HIP 5 would abort.
	sed "/^1\t/s/$extended_fine\$/& FINE GRAINED/" rocr | diff - hsalite

	gpu_rows hsalite | without_fields 'Marketing Name' >ours
	gpu_rows "$repository/tests/sim/driver/machines/$1.tsv" |
		without_fields "$newer_fields|Marketing Name" |
		sed "s/GLOBAL; FLAGS: EXTENDED FINE GRAINED/$extended_fine/" >real
	grep -q $'\tName\tgfx' real
}

# This listing was published without its UUIDs, and predates the extended-fine pool.
test_the_radeon_pro_vii_is_listed_as_it_really_was() {
	describe radeon-pro-vii
	without_fields Uuid <ours | without_extended_fine_pool 2 | diff real -
}

# Its runtime listed a second, generic ISA, with which HIP 6.3 and LLVM 19 find no device.
test_the_two_rx7600xt_are_listed_as_they_really_were() {
	describe rx7600xt-x2-no-atomics
	grep -v $'\tisa 2' real | diff - ours
}

test_the_five_rx7900xtx_are_listed_as_they_really_were() {
	describe rx7900xtx-x5
	diff real ours
}

run_case "$@"
