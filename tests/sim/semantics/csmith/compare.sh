#!/usr/bin/env bash
# Runs Csmith's programs for the seeds FIRST to LAST on the host and, built with -O0 and with -O2,
# on the first GPU. The checksums must agree. The options go to hsalite-cc. For example:
#
#   build/bin/hsalite-sim --gpu gfx942 -- tests/sim/semantics/csmith/compare.sh build 1 500
set -euo pipefail

if (($# < 3)); then
	echo "Usage: $0 BUILD_FOLDER FIRST LAST [OPTION...]" >&2
	exit 2
fi
here=$(realpath -- "$(dirname -- "$0")")
build=$(realpath -- "$1")
first=$2 last=$3
options=("${@:4}")
gpu=$("$build/bin/hsalite-cc" --which gpu)

# The limits keep a program to about a second of compiling.
csmith_options=(--no-argc --concise --max-funcs 5 --max-block-depth 4 --max-array-len-per-dim 6)

work=$(mktemp -d -t hsalite-csmith.XXXXXX)
trap 'rm -rf -- "$work"' EXIT
cd "$work"

agreed=0 differed=0 endless=0 refused=0

# Csmith's programs end within milliseconds or not at all. The limit is on processor time, so that
# a busy machine leaves out the same ones.
run_on_host() {
	ulimit -c 0
	ulimit -S -t 1
	exec ./program
}

compare_level() {
	local level=$1 actual flags=("$1" "${options[@]}")
	# Csmith points plain pointers at packed members. x86 forgives that undefined behaviour, but
	# a GPU's scalar load drops the low bits of the address.
	! grep -q '^#pragma pack' program.c || flags+=(-fmax-type-align=1)
	if ! "$build/bin/hsalite-cc" --gpu "$gpu" -nogpulib -w -fno-crash-diagnostics "${flags[@]}" -I "$here" \
		-idirafter include program.c -o program.co 2>errors; then
		echo "seed $seed $level: left out, as the compiler refuses it: $(grep -m 1 -i error errors)"
		((++refused))
	elif actual=$("$build/tests/checks-csmith" program.co) && [[ $actual == "$expected" ]]; then
		((++agreed))
	else
		echo "seed $seed $level: FAILED: the host gives $expected, and $gpu ${actual:-nothing}"
		((++differed))
	fi
}

# Kernels get Csmith's headers, but none of the host's that lie beside them.
mkdir include
cc -M -include csmith/safe_math.h -x c /dev/null >dependencies
ln -s "$(dirname -- "$(grep -o '[^ ]*/safe_math\.h' dependencies)")" include/csmith

for ((seed = first; seed <= last; seed++)); do
	csmith --seed "$seed" "${csmith_options[@]}" >program.c
	cc -w -I "$here" program.c -o program -lm
	status=0
	{ expected=$(run_on_host) || status=$?; } 2>/dev/null
	if ((status == 0)); then
		compare_level -O0
		compare_level -O2
	elif ((status == 128 + $(kill -l XCPU))); then
		echo "seed $seed: left out, as it does not end on the host"
		((++endless))
	else
		echo "seed $seed: FAILED on the host, with status $status"
		((++differed))
	fi
done

echo "$gpu, seeds $first to $last: $agreed builds agree with the host and $differed do not." \
	"Left out: $endless endless programs, $refused refused builds."
((differed == 0 && agreed > 2 * endless + refused))
