#!/usr/bin/env bash
# Usage: compare.sh PROGRAM HSALITE_LIBRARY_DIR ROCR_LIBRARY_DIR
#
# Prints every attribute with each runtime, on the machine that this script runs on. A line that
# only one of them prints must match a pattern in differences.txt.
set -euo pipefail
export LC_ALL=C
export HSALITE_STRICT=0 # the program asks about the link's atomics, as HIP does, and skips no kernel

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
program=$1

# A GPU's product name comes from a table of libdrm's, so both runtimes must have the same libdrm.
libdrm=$(ldd "$2/../libhsalite.so" | awk '$1 ~ /^libdrm/ { printf "%s ", $3 }')

# list_attributes RUNTIME LIBRARY_DIR
list_attributes() {
	if ! HSALITE_TEST_RUNTIME=$1 LD_LIBRARY_PATH=$2 LD_PRELOAD="${LD_PRELOAD:-} $libdrm" \
		"$program" >"$work/output"; then
		echo "$program failed on $1" >&2
		exit 1
	fi
	grep ' HSA_[A-Z0-9_]* = ' "$work/output" |
		grep -vwFf "$(dirname "$0")/../../headers/newer.txt" | sort >"$work/$1"
}

list_attributes hsalite "$2"
list_attributes rocr "$3"
grep -v '^#\|^$' "$(dirname "$0")/differences.txt" >"$work/allowed"
{
	comm -23 "$work/hsalite" "$work/rocr" | sed 's/$/ (hsalite)/'
	comm -13 "$work/hsalite" "$work/rocr" | sed 's/$/ (rocr)/'
} | sort >"$work/different"

echo "$(wc -l <"$work/rocr") attributes, $(wc -l <"$work/different") lines on one side only"
if grep -Evf "$work/allowed" "$work/different"; then
	echo "The differences above are not listed in differences.txt." >&2
	exit 1
fi
