# shellcheck shell=bash disable=SC2034 # the names are for the scripts that source this file
#
# What the tests of the debugger share.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../command/common.sh"

sources=$repository/tests/tools/debugger/kernels
source_file=$sources/debugged.hip
code=$kernels/debugger.co
scale=("$code" scale --grid 4 --block 4 out:out.bin:64)
weigh=("$kernels/weigh.co" weigh --grid 256 --block 128 out:out.bin:1024)
launcher=() # the simulator, for a test that is not under one yet

# at MARK: the place of the line that ends in that comment.
at() {
	echo "${source_file##*/}:$(grep -n "// $1\$" "$source_file" | cut -d: -f1)"
}

# debug STATUS ARG...: runs the commands on standard input. Leaves single spaces in $output.
debug() {
	expect_status "$1" "${launcher[@]}" hsalite debug "${@:2}"
	output=$(tr -s ' \t' ' ' <<<"$output")
}

expect_count() {
	[[ $(grep -c -- "$2" <<<"$output") == "$1" ]] || failed "not $1 times \"$2\" in: $output"
}
