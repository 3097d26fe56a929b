#!/bin/bash
# disassembly.sh PRINT-CODE [HANDLER PROCESSOR]: what LLVM's disassembler shows about the arrays that
# the library links, or about one handler.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/llvm.sh
source "$(dirname -- "$0")/../../llvm.sh"
print_code=$1
gfx94x=(gfx942)
(($(llvm_version) > 19)) || gfx94x+=(gfx940 gfx941) # which later ones have dropped

# disassemble ARRAY PROCESSOR, with any complaint of LLVM's among the instructions.
disassemble() {
	"$print_code" "$1" | llvm-mc --disassemble --triple=amdgcn-amd-amdhsa --mcpu="$2" 2>&1 |
		sed '/^\t\.text$/d; s/^\t//'
}

# expect_none BEHAVIOUR OFFENDERS
expect_none() {
	if [[ -n $2 ]]; then
		printf 'FAILED: %s %s:\n%s\n' "$array" "$1" "$2"
		exit 1
	fi
	echo "ok: $array $1"
}

# lines AWK-PROGRAM: runs it over the listing. A line's first operand is $2.
lines() {
	awk -F '[ ,]+' "$1" <<<"$listing" 2>&1
}

# load ARRAY PROCESSOR...: sets the listing, which must be the same on each processor.
load() {
	array=$1
	listing=$(disassemble "$1" "$2")
	expect_none "is all instructions" "$(lines '!/^(s|v|global)_/')"
	for processor in "${@:3}"; do
		expect_none "means the same on $processor" \
			"$(diff <(echo "$listing") <(disassemble "$array" "$processor"))"
	done
}

# expect_padding INSTRUCTION BYTES
expect_padding() {
	local size
	size=$("$print_code" "$array" | wc -w)
	expect_none "ends on a cache line" "$( ((size % 64 == 0)) || echo "$size bytes")"
	expect_none "ends with $2 bytes of $1" \
		"$(tail -n $(($2 / 4)) <<<"$listing" | awk -v padding="$1" '$0 != padding')"
}

# shellcheck disable=SC2016 # the dollar signs are awk's
check_handler() {
	local writes='mov|and|andn2|and_not1|or|add(_co)?(_ci)?|addc|min|lsh[lr]|bfe|cselect|bitset[01]|call|getreg'
	writes+='|sendmsg_rtn'
	local others='cmp|bitcmp[01]|branch|cbranch|nop|wait(cnt)?|sendmsg|setreg|trap|rfe|code_end'
	local reporting='^$'

	if [[ $1 == *-direct || $1 == *-first ]]; then
		writes+='|getpc'
		reporting='^(s_(load|store|dcache_wb|sleep|endpgm)|v_(read|write)lane|global_store.*_addtid)'
	fi
	load "$@"
	expect_none "uses memory and the vector unit only to report without the driver" \
		"$(lines "\$1 !~ /^s_($writes|$others)(_|\$)/ && \$1 !~ /$reporting/")"
	expect_none "waits for each store" \
		"$(lines 'stored && !/^s_wait(cnt lgkmcnt\(0\)|cnt_vscnt null, 0x0|_storecnt 0x0)$/
			{ stored = /^(s|global)_store|^s_dcache_wb/ }')"
	expect_none "writes only ttmps and what it restores" \
		"$(lines "\$1 ~ /^s_($writes)_[bu][0-9]+\$/ && \$2 !~ /^(ttmp|m0\$|exec|vcc\$)/")"
	expect_none "leaves a wait state between writing M0 and a message" \
		"$(lines '$1 == "s_sendmsg" && written == "m0"; { written = $2 }')"
	expect_none "waits for a message that borrows M0 or returns a value" \
		"$(lines 'sent && !/^s_wait(cnt lgkmcnt\(0\)|_kmcnt 0x0)$/
			{ sent = /MSG_INTERRUPT|MSG_RTN/ }')"
	expect_none "refreshes EXECZ and VCCZ before it restores SCC" \
		"$(lines '/^s_setreg_b32.*(STATUS|STATE_PRIV)/ && (older != "exec" || old != "vcc")
			{ older = old; old = $2 }')"
	expect_none "leaves two wait states after writing a hardware register" \
		"$(lines 'match($0, /HW_REG_[A-Z_]+/) {
				name = substr($0, RSTART, RLENGTH)
				if (clock < ready[name]) print
				if (/^s_setreg/) ready[name] = clock + 3
			}
			{ clock += $1 == "s_nop" ? $2 + 1 : 1 }')"
	# The simulator has no host traps on gfx12, so the model cannot see this.
	[[ $1 != trap-gfx12* ]] || expect_none "clears the two flags of a host trap" \
		"$(lines '/^s_setreg.*EXCP_FLAG_PRIV, (7|10), 1\), 0$/ { count++ }
			END { if (count != 2) print count + 0 " of them" }')"
}

check_blit() {
	load "$@"
	# A load of half a register is the one thing that acts differently under sramecc.
	expect_none "has no access to scratch or to half a register" "$(lines '/scratch|d16/')"
}

if (($# == 3)); then
	check_handler "$2" "$3"
	exit
fi

gfx9=(gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c)
gfx103=(gfx103{0..6})
gfx11=(gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151)

for variant in "" -direct -first; do
	check_handler "trap-gfx9$variant" "${gfx9[@]}" gfx90a
	check_handler "trap-gfx94x$variant" "${gfx94x[@]}"
	check_handler "trap-gfx11$variant" "${gfx11[@]}"
	expect_padding s_code_end 196
	check_handler "trap-gfx103$variant" "${gfx103[@]}"
	expect_padding s_code_end 196
	check_handler "trap-gfx12$variant" gfx1200 gfx1201
	expect_padding s_code_end 388
done

# The padding that LLVM gives a code object: AMDGPUTargetStreamer.cpp, EmitCodeEnd().
check_blit blit-gfx9 "${gfx9[@]}"
check_blit blit-gfx90a gfx90a
expect_padding "s_nop 0" 1024
check_blit blit-gfx942 gfx942
expect_padding "s_nop 0" 1024
check_blit blit-gfx11 "${gfx11[@]}"
expect_padding s_code_end 384
check_blit blit-gfx103 "${gfx103[@]}"
expect_padding s_code_end 192
check_blit blit-gfx12 gfx1200 gfx1201
expect_padding s_code_end 384
