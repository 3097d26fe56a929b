# shellcheck shell=bash
#
# Each cause of a stop keeps its name where the trap handler has to report it without the driver.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../tools/command/common.sh"

# expect_every_cause SIMULATOR OPTION...
expect_every_cause() {
	local target run
	for target in gfx906 gfx942; do
		run=(simulated --gpu "$target" "$@" -- run "$HSALITE_TEST_KERNELS/$target/faults-plain.co")
		expect_refusal 1 "${run[@]}" traps --grid 512,2 --block 128
		expect_output "kernel traps failed" "a wave trapped"
		expect_refusal 1 "${run[@]}" is_illegal
		expect_output "kernel is_illegal failed" "an illegal instruction"
		expect_refusal 1 "${run[@]}" loads out:out:4 i64:0x40000000000000
		expect_output "kernel loads failed" "outside every aperture"
		expect_refusal 1 "${run[@]}" loads out:out:64 i64:16
		expect_output "past the end of a 64-byte buffer"
		expect_status 0 "${run[@]}" pauses --grid 3 --block 3 out:out:12
		expect_equal "$(numbers d4 out)" "7 7 7"
	done
}

test_on_linux_6_1() {
	expect_every_cause --linux 6.1
}

test_without_cwsr() {
	expect_every_cause --no-cwsr
}

test_without_cwsr_or_pcie_atomics_on_linux_6_1() {
	expect_every_cause --linux 6.1 --no-cwsr --no-pcie-atomics --chaos 5
}

run_case "$@"
