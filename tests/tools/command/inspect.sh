#!/usr/bin/env bash
# hsalite inspect, against LLVM's account of the same files.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

files=("$gfx906/tools-tables.co" "$kernels/tools-tables.co")
! has_clang_15 || files+=("$gfx906/tools-hello-v3.co")

# The values of a key in the metadata, sorted.
noted() {
	llvm-readelf --notes "$1" | awk -v key=".$2:" 'NF > 1 && $(NF - 1) == key { print $NF }' |
		sort | xargs
}

reported() {
	jq -r ".code_objects[].kernels[] | $1" report.json | sort | xargs
}

test_kernels_and_arguments_agree_with_readelf() {
	local file pair
	for file in "${files[@]}"; do
		hsalite inspect "$file" --json >report.json
		for pair in wavefront_size=.wavefront_size sgpr_count=.sgprs vgpr_count=.vgprs \
			group_segment_fixed_size=.lds_bytes private_segment_fixed_size=.scratch_bytes \
			kernarg_segment_size=.argument_bytes max_flat_workgroup_size=.max_block \
			symbol='.name + ".kd"' offset='.arguments[].offset' size='.arguments[].size' \
			value_kind='.arguments[].kind'; do
			[[ $(noted "$file" "${pair%=*}") ]] || failed "llvm-readelf shows no ${pair%=*}"
			expect_equal "$(reported "${pair#*=}")" "$(noted "$file" "${pair%=*}")"
		done
	done
	has_clang_15 || return 0
	expect_json '.code_objects[] | [.version, .target]' '[3,"gfx906:sramecc+:xnack-"]'
	expect_equal "$(reported 'select(.needs_pcie_atomics) | .name')" "hello sizes"
}

# At -O0 every kernel lists the hostcall buffer, and one of these traps, which on gfx11 interrupts too.
test_needing_atomics_is_what_run_refuses_without_them() {
	local target folder
	for target in gfx906 gfx1102; do
		folder=$HSALITE_TEST_KERNELS/$target
		hsalite inspect "$folder/tools-arguments-O0.co" shift --json >report.json
		expect_equal "$(reported '.needs_pcie_atomics, .hip_needs_pcie_atomics')" "false true"
		simulated --gpu $target --no-pcie-atomics -- \
			run "$folder/tools-arguments-O0.co" shift out:steps:1 out:text:1
		hsalite inspect "$folder/tools-hello.co" hello --json >report.json
		expect_equal "$(reported .needs_pcie_atomics)" true
		expect_refusal 1 simulated --gpu $target --no-pcie-atomics -- run "$folder/tools-hello.co" hello
	done
}

# expect_descriptor FILE KERNEL: it has the fields that are in theirs.txt.
expect_descriptor() {
	hsalite inspect "$1" "$2" --descriptor --json |
		jq -r '.code_objects[0].kernels[0].descriptor | to_entries[] | "\(.key) \(.value)"' |
		sort | join - <(sort theirs.txt) >both.txt
	(($(wc -l <both.txt) >= 25)) || failed "few fields in common: $(<both.txt)"
	expect_equal "$(awk '$2 != $3' both.txt)" ""
}

test_the_descriptor_agrees_with_objdump() {
	local case
	for case in "$gfx906/tools-tables.co=busy" "$gfx906/tools-bare.co=bare"; do
		llvm-objdump -D "--disassemble-symbols=${case##*=}.kd" "${case%=*}" |
			sed -n 's/^\s*\.amdhsa_//p' >theirs.txt
		expect_descriptor "${case%=*}" "${case##*=}"
	done
}

# llvm-objdump 19 decodes only some descriptors, so for these families clang's assembly stands in.
test_the_descriptor_agrees_with_the_compilers_directives() {
	local target
	for target in gfx90a gfx942 gfx1102; do
		hsalite-cc --gpu $target -nogpulib -S "$repository/tests/tools/command/kernels/tables.c" \
			-o tables.s
		hsalite-cc --gpu $target -Wl,-z,undefs tables.s -o tables.co
		sed -n '/amdhsa_kernel busy/,/end_amdhsa_kernel/s/^\s*\.amdhsa_//p' tables.s >theirs.txt
		expect_descriptor tables.co busy
	done
}

# The kernel `ids` stores the group's z and the item's y, so its code shows where clang expects them.
test_the_initial_registers_are_those_that_the_code_reads() {
	local file group arguments
	for file in "${files[@]:0:2}"; do
		hsalite inspect "$file" ids --json |
			jq '.code_objects[0].kernels[0].initial_registers | with_entries({ key: .value, value: .key })' \
				>report.json
		group=$(jq -r '."work-group id z"' report.json)
		arguments=$(jq -r '."address of the arguments"' report.json)
		expect_status 0 llvm-objdump --disassemble-symbols=ids "$file"
		expect_output ", $group " ", $arguments, "
	done
	expect_json '."work-item id y"' "v0 bits 19:10"
	expect_output "v0, 10, 10"
}

test_relocations_agree_with_readelf() {
	local address type symbol addend
	hsalite inspect "${files[0]}" --relocations --json >report.json
	jq -r '.code_objects[0].relocations[] | "\(.address) \(.type) \(.addend) \(.symbol)"' report.json |
		while read -r address type addend symbol; do
			printf '%016x %s %s%x\n' "$address" "$type" "${symbol:+$symbol + }" "$addend"
		done >ours.txt
	grep -q "ABS64 elsewhere + c" ours.txt
	llvm-readelf --relocations "${files[0]}" |
		awk '/R_AMDGPU/ { print $1, $3, (NF > 4 ? $5 " + " $7 : $4) }' | diff - ours.txt
}

test_disassembly_agrees_with_objdump() {
	local file
	HSALITE_LLVM=libLLVM-$(llvm_version).so
	export HSALITE_LLVM
	for file in "${files[@]:0:2}" "$gfx906/tools-bare.co"; do
		hsalite inspect "$file" --disassemble >report.txt
		sed -nE 's/^ +([0-9a-f]+):  ([0-9a-f]{8} )+ *(.*)/\1 \3/p' report.txt >ours.txt
		llvm-objdump -d "$file" |
			sed -nE 's|^\t(.*[^ ]) *// 0*([0-9A-F]+):.*|\L\2\E \1|p' >theirs.txt
		# All that objdump has more is the padding between functions.
		expect_equal "$(diff theirs.txt ours.txt | grep '^[<>]' | grep -vE '^< .* s_(nop 0|code_end)$')" ""
		grep -q s_endpgm ours.txt
	done
	hsalite inspect "${files[0]}" --disassemble --json >report.json
	expect_json '[.code_objects[0].disassembly[].name] | sort' '["busy","helper","ids"]'
	hsalite inspect "${files[0]}" ids --disassemble --json >report.json
	expect_json '.code_objects[0] | [.kernels[].name, .disassembly[].name]' '["ids","ids"]'
}

test_disassembly_without_llvm_is_explained() {
	HSALITE_LLVM=libm.so.6 expect_refusal 1 hsalite inspect "${files[0]}" --disassemble --json
	expect_output libLLVM HSALITE_LLVM
}

test_a_hip_program_shows_every_target_or_one_gpus() {
	hsalite inspect "$bundles/program" --json >report.json
	expect_json '[.code_objects[].target] | sort' '["gfx1100","gfx1102","gfx1102","gfx906","gfx906"]'
	hsalite inspect "$bundles/program" --gpu gfx906 --json >report.json
	expect_json '[.code_objects[].target]' '["gfx906","gfx906"]'
	expect_json '.code_objects[].kernels[] | select(.name == "_ZN4math6answerEPi") | .demangled' \
		"$(llvm-cxxfilt _ZN4math6answerEPi)"
	expect_refusal 2 hsalite inspect "$bundles/program" --gpu sm_80

	hsalite inspect "$bundles/compressed.so" --gpu gfx1100 --json >report.json
	llvm-objcopy -O binary --only-section=.hip_fatbin "$bundles/compressed.so" bundle
	clang-offload-bundler --unbundle --type=o --input=bundle --output=entry.co \
		--targets=hipv4-amdgcn-amd-amdhsa--gfx1100
	expect_json '.code_objects[].file_bytes' "$(wc -c <entry.co)"
	expect_equal "$(reported '.name + ".kd"')" "$(noted entry.co symbol)"
}

# Each kernel is held back by something else. clang writes its own figure into the assembly.
test_occupancy_is_the_compilers() {
	local options expected
	(($(llvm_version) == 19)) || skip "other compilers count in other ways, or give a range"
	cat >k.cl <<-'END'
		#define KERNEL(name, block, clobbered, bytes) \
			kernel __attribute__((amdgpu_flat_work_group_size(1, block))) void name(void) { \
				local char lds[bytes]; \
				__asm__ volatile("" : : "v"(lds) : clobbered); \
			}
		KERNEL(free_kernel, 256, "v3", 4) KERNEL(large, 1024, "v3", 4) KERNEL(pairs, 128, "v3", 4)
		KERNEL(some, 64, "v48", 4) KERNEL(more, 256, "v96", 4) KERNEL(most, 64, "v250", 4)
		KERNEL(scalars, 256, "s85", 4) KERNEL(tile, 256, "v3", 16384) KERNEL(lone, 64, "v3", 32768)
	END
	for options in gfx{906,908,90a,942,1030,1100,1102,1201} 'gfx1100 -mwavefrontsize64' 'gfx1102 -mcumode'; do
		# shellcheck disable=SC2086 # some are two words
		clang --target=amdgcn-amd-amdhsa -nogpulib -O1 -fvisibility=protected -mcpu=$options -S k.cl
		# shellcheck disable=SC2086
		hsalite-cc --gpu $options k.s -o k.co
		hsalite inspect k.co --json >report.json
		expected=$(awk '$1 == ".amdhsa_kernel" { name = $2 } /; Occupancy/ { print name "=" $3 }' k.s | sort | xargs)
		expect_equal "$options $(reported '"\(.name)=\(.occupancy.waves_per_simd)"')" "$options $expected"
	done
	expect_equal "$(reported 'select(.name | test("most|lone|free")) | .occupancy.limited_by')" \
		"$(printf '%s\n' LDS VGPRs nothing | sort | xargs)"
	expect_status 0 hsalite inspect k.co tile --block 64
	expect_output '4 of 16 waves per SIMD in blocks of 64, limited by LDS'
}

# odd_file SED_SCRIPT: odd.co, from clang's assembly for a kernel of two arguments.
odd_file() {
	echo '__attribute__((amdgpu_kernel)) void put(int *out, int value) { *out = value; }' >k.c
	[[ -e k.s ]] || hsalite-cc --gpu gfx1100 -nogpulib -S k.c -o k.s
	sed -E "$1" k.s >odd.s
	hsalite-cc --gpu gfx1100 odd.s -o odd.co
	hsalite inspect odd.co --json >report.json
	expect_status 0 hsalite inspect odd.co
	expect_output 'kernel put' 'address of the arguments'
}

test_an_odd_file_is_shown_with_its_oddity() {
	odd_file ''
	expect_json '[.. | .oddities? // empty]' '[[],[]]'
	odd_file 's/(amdhsa_wavefront_size32) 1/\1 0/'
	expect_output 'metadata says 32 lanes in a wave, and the descriptor 64'
	odd_file 's/(\.group_segment_fixed_size:) 0/\1 256/; s/(\.vgpr_count:) .*/\1 9/'
	expect_output 'says 256 bytes of LDS, and the descriptor 0' 'says 9 VGPRs, and the descriptor 8'
	odd_file 's/(\.offset: +)8$/\1 4096/'
	expect_output 'at offset 4096 ends beyond .kernarg_segment_size' '4096    4  by_value'
	expect_json '.code_objects[].kernels[].oddities | length > 0' true
	odd_file 's/(\.symbol: +)put/\1other/'
	expect_output 'a kernel put, which is not exported'
	odd_file '/^amdhsa.version/{n;s/1/7/}'
	expect_output 'its metadata is left out' 'version 1'
}

test_text_from_the_file_stays_text() {
	local name=$'a"\\\e[2J\n\xc3\xa9\xf0\x9f\x99\x82\xff\xed\xa0\x80'
	llvm-objcopy "--redefine-sym=bare.kd=$name.kd" "$gfx906/tools-bare.co" odd.co
	expect_status 0 hsalite inspect odd.co --disassemble
	expect_output 'kernel a"\\\x1b[2J\x0a\xc3\xa9'
	expect_no_output $'\e'
	hsalite inspect odd.co --json >report.json
	expect_equal "$(LC_ALL=C tr -d '\n -~' <report.json)" ""
	expect_json '.code_objects[0].kernels[0].name | explode' \
		'[97,34,92,27,91,50,74,10,233,128578,65533,65533,65533,65533]'
}

run_case "$@"
