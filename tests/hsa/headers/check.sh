#!/usr/bin/env bash
# Usage: check.sh CASE OUR_INCLUDE_DIR [ROCR_INCLUDE_DIR]
#
# Compares two sets of HSA headers. The list of declarations comes from clang's syntax tree of one
# set, so none can be forgotten. A program that prints the size, alignment, offset, value and type
# of each is built against both sets, and the two outputs must be equal.
set -euo pipefail
# shellcheck source=tests/llvm.sh
source "$(dirname -- "$0")/../../llvm.sh"

readonly CLANG=${HSALITE_CLANG:-clang}
readonly ours=$2 rocr=${3:-}
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
	echo "$*" >&2
	exit 1
}

# A name that ROCr's headers lack must be listed as newer than they are. Once they have it, it is
# compared like the rest. The minor version counts those additions.
drop_newer_than_rocr() {
	echo '#include <hsa/hsa_ext_amd.h>' | "$CLANG" -I"$rocr" -E -dD -x c - |
		grep -oE '\w+' | sort -u >"$work/words"
	grep -v '^#' "$here/newer.txt" | grep -vxFf "$work/words" >"$work/absent" || true
	grep -vwFf "$work/absent" |
		grep -vE 'CONSTANT\(HSA_AMD_INTERFACE_VERSION_MINOR\)'
}

# write_probe INCLUDE_DIR HEADER...
write_probe() {
	local include=$1
	shift
	printf '#include <hsa/%s>\n' "$@" >"$work/headers.h"
	{
		"$CLANG" -I"$include" -fsyntax-only -Xclang -ast-dump -x c "$work/headers.h"
		"$CLANG" -I"$include" -E -dM -x c "$work/headers.h"
	} | awk -f "$here/probe.awk" | drop_newer_than_rocr >"$work/declarations"
	cat >"$work/probe.cpp" <<-'END'
		#include <stdio.h>
		#include "headers.h"
		template <typename T> static void show(const char *name, long long a, long long b)
		{
			printf("%s %lld %lld %s\n", name, a, b, __PRETTY_FUNCTION__);
		}
		#define TYPE(t) show<t>(#t, sizeof(t), alignof(t));
		#define FIELD(s, f) show<decltype(s::f)>(#s "." #f, offsetof(s, f), sizeof(s::f));
		#define FUNCTION(f) show<decltype(f)>(#f, 0, 0);
		#define CONSTANT(c) show<decltype(c)>(#c, c, sizeof(c));
		int main()
		{
		#include "declarations"
		}
	END
}

# run_probe INCLUDE_DIR. An enum without a name is shown by its position in a file, which is cut.
run_probe() {
	"$CLANG" -I"$1" -x c++ "$work/probe.cpp" -o "$work/probe"
	"$work/probe" | sed 's/(unnamed enum at [^)]*)/(unnamed enum)/'
}

probe_all_of_ours() {
	local headers=("$ours"/hsa/{hsa,hsa_ext_amd,hsa_ext_image,hsa_ven_*,amd_*}.h)
	write_probe "$ours" "${headers[@]##*/}"
}

compare() {
	run_probe "$rocr" >"$work/rocr"
	run_probe "$ours" >"$work/ours"
	diff -U0 "$work/rocr" "$work/ours"
	cut -d'(' -f1 "$work/declarations" | sort | uniq -c
}

ours_match_rocr() {
	probe_all_of_ours
	compare
}

# For a later ROCr, which has renamed the fields of amd_queue_t that only a runtime uses.
the_api_matches_rocr() {
	write_probe "$ours" hsa_ext_amd.h
	compare
}

# With the list taken from ROCr's side, the probe does not compile if we lack a declaration.
the_core_is_complete() {
	write_probe "$rocr" hsa.h hsa_ven_amd_loader.h
	compare
}

# Each edit, of a different kind, must show in the line of the declaration that it changes.
changes_are_caught() {
	local name edit
	probe_all_of_ours
	run_probe "$rocr" >"$work/rocr"
	while read -r name edit; do
		cp -rT "$ours" "$work/changed"
		sed -i "$edit" "$work"/changed/hsa/*.h
		run_probe "$work/changed" >"$work/ours"
		diff "$work/rocr" "$work/ours" >"$work/difference" || true
		grep "^> $name " "$work/difference" || fail "$edit went unnoticed in $name"
	done <<-'END'
		HSA_AMD_AGENT_INFO_UUID s/UUID = 0xA011/UUID = 0xA0FF/
		HSA_AMD_INTERFACE_VERSION_MAJOR s/VERSION_MAJOR 1/VERSION_MAJOR 2/
		hsa_memory_free s/hsa_memory_free(void/hsa_memory_free(const void/
		hsa_queue_s.id s/uint64_t id;/int64_t id;/
		hsa_dim3_s.x s/uint32_t x;/uint32_t w, x;/
		amd_signal_s.value s/volatile int64_t value/volatile int32_t value/
		amd_queue_t s/AMD_QUEUE_ALIGN_BYTES 64/AMD_QUEUE_ALIGN_BYTES 32/
	END
}

stand_alone() {
	local header language
	for header in "$ours"/hsa/*.h; do
		for language in c:c11 c++:c++11; do
			"$CLANG" -I"$ours" -x "${language%:*}" -std="${language#*:}" -Wall -Wextra \
				-Werror -fsyntax-only - <<<"#include <hsa/${header##*/}>"
		done
	done
}

"$1"
