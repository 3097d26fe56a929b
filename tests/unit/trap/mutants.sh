#!/usr/bin/env bash
# mutants.sh CASE PRINT-CODE TEST-TRAP-HANDLERS HANDLER PROCESSOR: tests the handler's tests, by
# taking out each of its instructions in turn.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

nop=(0x00 0x00 0x80 0xbf)
only_slows_polling='s_nop 7'

# passes_model BYTE...
passes_model() {
	printf %b "${@/#0x/\\x}" >handler
	{ CMOCKA_TEST_ABORT=1 "$model" "$processor" --instead <handler; } &>/dev/null
}

# passes_disassembly BYTE...
passes_disassembly() {
	mock print-code "echo $*"
	"$repository/tests/unit/trap/disassembly.sh" path/print-code "$array" "$processor" >/dev/null
}

test_no_instruction_can_be_left_out() {
	local model=$2 array=$3 processor=$4 bytes line commas size at=0 survivors=
	read -ra bytes <<<"$("$1" "$array")"
	ulimit -c 0
	passes_model "${bytes[@]}" || failed "the handler itself fails against the model"
	passes_disassembly "${bytes[@]}" || failed "the handler itself fails in its disassembly"

	while read -r line && [[ $line != s_code_end* ]]; do
		commas=${line##*encoding:}
		commas=${commas//[^,]/}
		size=$((${#commas} + 1))
		local before=("${bytes[@]:0:at}") after=("${bytes[@]:at+size}") filling=("${nop[@]}")
		((size == 4)) || filling+=("${nop[@]}")
		# Branches need the gap filled. In the disassembly that would count as a wait state, so
		# there the last bytes are repeated, which keeps the padding whole.
		if [[ $line != "$only_slows_polling "* ]] &&
			passes_model "${before[@]}" "${filling[@]}" "${after[@]}" &&
			passes_disassembly "${before[@]}" "${after[@]}" "${bytes[@]: -size}"; then
			survivors+=$'\n'"at $at: ${line%%;*}"
		fi
		((at += size))
	done < <(llvm-mc --disassemble --show-encoding --triple=amdgcn-amd-amdhsa \
		--mcpu="$processor" <<<"${bytes[*]}" | grep encoding:)
	((at > 300)) || failed "only $at bytes were tried"
	[[ ! $survivors ]] || failed "no test misses these instructions:$survivors"
}

run_case "$@"
