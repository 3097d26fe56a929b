#!/usr/bin/env bash
# What must work on any GPU. These cases start under the simulator, or on a real GPU.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

has_atomics() {
	[[ $(hsalite info --json | jq '.gpus[0].pcie_atomics') == true ]]
}

# The lanes print in no fixed order.
expect_host_formats() {
	if ! has_atomics; then
		expect_refusal 1 hsalite run "$1" hello --grid 4 --block 4
		expect_output "PCIe atomics"
		return
	fi
	hsalite run "$1" hello --grid 4 --block 4 >printed.txt
	diff <("$build/tests/tools-host-formats" | sort) <(sort printed.txt)
}

test_printf_gives_what_the_host_gives() {
	expect_host_formats "$kernels/tools-hello.co"
}

test_printf_of_the_new_device_library_gives_what_the_host_gives() {
	expect_host_formats "$kernels/tools-hello-6.4.3.co"
}

test_every_version_prints_and_gets_hidden_arguments() {
	local version file
	for version in 3 4 5 6; do
		((version != 3)) || has_clang_15 || continue
		file=$kernels/tools-hello-v$version.co
		((version != 5)) || file=$kernels/tools-hello.co
		# e_ident[EI_ABIVERSION] counts from V2.
		expect_equal "$(od -An -tu1 -j8 -N1 "$file" | xargs)" $((version - 2))
		expect_host_formats "$file"
		has_atomics || continue
		expect_equal "$(hsalite run "$file" sizes --grid 10,6,4 --block 4,2,1 "i32:$version")" \
			"$version: blocks of 4 2 1, and 3 3 4 of them"
	done
}

test_values_and_buffers_reach_the_kernel() {
	local file=$kernels/tools-arguments.co
	hsalite run "$file" integers out:out:64 i8:-128 u8:255 i16:-0x8000 u16:0XFFFF i32:+010 \
		u32:4294967295 i64:-9223372036854775808 u64:0xffffffffffffffff
	expect_equal "$(numbers d8 out)" "-128 255 -32768 65535 10 4294967295 -9223372036854775808 -1"

	printf 1234 >steps
	printf aaaaa >text
	hsalite run "$file" shift --grid 4 --block 4 in:steps inout:text
	expect_equal "$(<steps) $(<text)" "1234 bcdea"
}

test_the_samples_run() {
	expect_status 0 "$build/samples/vector_add" "$kernels/tools-sample-vector_add.co"
	expect_output "All 1000 sums are right"
	if has_atomics; then
		expect_equal "$("$build/samples/hello_printf" "$kernels/tools-sample-hello.co" | sort)" \
			"$(printf 'Hello from lane %d of 4 in block 0\n' 0 1 2 3)"
	fi
	expect_status 1 "$build/samples/hello_printf" "$kernels/tools-sample-vector_add.co"
	expect_output "no kernel named hello"
	expect_status 1 "$build/samples/vector_add" "$kernels/tools-arguments.co"
	expect_output vector_add.kd
}

test_doctor_and_bandwidth_succeed() {
	expect_status 0 hsalite doctor
	expect_output "Kernels can run."
	hsalite bandwidth --size 64K --repeat 1 --json >report.json
	expect_json '[.copies[] | select(.gb_per_second > 0)] | length >= 3' true
}

run_case "$@"
