# shellcheck shell=bash disable=SC2034 # the names are for the scripts that source this file
#
# What the tests of the hsalite command share.
# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

PATH=$HSALITE_TEST_BIN:$PATH
build=$(dirname -- "$HSALITE_TEST_BIN")
kernels=$HSALITE_TEST_KERNELS/${HSALITE_TEST_TARGET:-gfx1102}
gfx906=$HSALITE_TEST_KERNELS/gfx906
bundles=$HSALITE_TEST_KERNELS/tools

# simulated [SIMULATOR OPTION... --] ARG...: hsalite under the simulator.
simulated() {
	local options=()
	if [[ $1 == --* ]]; then
		while [[ $1 != -- ]]; do
			options+=("$1")
			shift
		done
		shift
	fi
	hsalite-sim "${options[@]}" -- hsalite "$@"
}

# expect_refusal STATUS COMMAND...: it says why on standard error, and nothing on standard output.
expect_refusal() {
	local status=0
	output=$("${@:2}" 2>&1 >stdout.txt) || status=$?
	((status == $1)) || failed "${*:2} exited with $status, not $1: $output"
	[[ $output == "hsalite: "* ]] || failed "${*:2} gave no message of its own: $output"
	expect_equal "$(<stdout.txt)" ""
}

expect_in_order() {
	local text rest=$output
	for text; do
		[[ $rest == *"$text"* ]] || failed "no \"$text\" in its place in: $output"
		rest=${rest#*"$text"}
	done
}

# await_text FILE COUNT TEXT: waits until that many lines have it. CTest's timeout is the limit.
await_text() {
	until [[ -e $1 ]] && (($(grep -cF -- "$3" "$1") >= $2)); do
		[[ -n $(jobs -rp) ]] || failed "the debugger ended without \"$3\": $(<"$1")"
		sleep 0.02
	done
}

# numbers TYPE FILE: the file's contents as od reads them, on one line.
numbers() {
	od -An -v "-t$1" "$2" | xargs
}

# expect_json FILTER VALUE: for the report in report.json.
expect_json() {
	expect_equal "$(jq -rc "$1" report.json)" "$2"
}

# patch FILE OFFSET BYTES, the last with printf's escapes.
patch() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# little_endian WIDTH NUMBER
little_endian() {
	local i
	for ((i = 0; i < $1; i++)); do
		printf '%b' "\\x$(printf %02x $(($2 >> 8 * i & 255)))"
	done
}
