#!/usr/bin/env bash
# The tables of processors and families. The argument is gpu-print-table.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# C gives a member that an initialiser leaves out the value 0. Only a C++ compiler will name it.
check_members() {
	clang++ -x c++ -std=c++20 -fsyntax-only -Wno-everything "-I$repository" \
		-Werror=missing-designated-field-initializers -Werror=missing-field-initializers "$1"
}

test_every_family_names_every_member() {
	check_members "$repository/gpu/families.c"
}

test_a_member_that_is_left_out_is_found() {
	local member
	for member in pairs_cus trap_handlers max_control_stack ring_slot controls_caches; do
		sed "0,/^\t\.$member = /{//d}" "$repository/gpu/families.c" >families.c
		expect_status 1 check_members families.c
		expect_output "missing field '$member'"
	done
}

test_a_row_that_lacks_a_column_does_not_build() {
	sed 's/, VEGA20 }/ }/' "$repository/gpu/processors.c" >processors.c
	expect_status 1 cc -fsyntax-only "-I$repository" processors.c
	expect_output traits
}

# assemble PROCESSOR INSTRUCTION: prints its one word.
assemble() {
	llvm-mc -triple=amdgcn "-mcpu=$1" -show-encoding <<<"$2" |
		sed -nE 's/.*\[0x(..),0x(..),0x(..),0x(..)\]/\4\3\2\1/p'
}

# branches_of PROCESSOR: prints each opcode of the format SOPP that LLVM takes for a branch.
branches_of() {
	printf '0xff,0xff,%d,0xbf\n' {128..191} |
		llvm-mc -triple=amdgcn "-mcpu=$1" --disassemble -show-encoding 2>/dev/null |
		sed -nE 's/^\ss_c?branch.*\[0xff,0xff,(0x..),0xbf\]/\1/p'
}

test_encodings_and_wave_sizes_are_those_of_llvm() {
	local name wave_size end trap interrupt branches opcode count=0
	while read -r name wave_size end trap interrupt branches; do
		[[ $name != gfx115[34] && $name != gfx950 ]] || continue # newer than LLVM 19
		expect_equal "$end $trap $interrupt" "$(assemble "$name" \
			$'s_endpgm\ns_trap 0\ns_sendmsg sendmsg(MSG_INTERRUPT)' | xargs)"
		expect_equal "$wave_size" "$(clang --target=amdgcn-amd-amdhsa "-mcpu=$name" \
			-nogpulib -E -P - <<<__AMDGCN_WAVEFRONT_SIZE__)"
		for opcode in $(branches_of "$name"); do
			branches=$(printf %x $((0x$branches ^ 1 << (opcode & 63))))
		done
		expect_equal "$name $branches" "$name 0"
		count=$((count + 1))
	done < <("$1")
	((count > 10)) || failed "only $count processors are supported"
}

run_case "$@"
