# shellcheck shell=bash
#
# Tests in shell. A script sources this file, defines functions test_NAME and ends with
# `run_case "$@"`. Each case runs alone, in an empty folder, and any failing command fails it.
set -euo pipefail
shopt -s inherit_errexit

# shellcheck disable=SC2034 # for the scripts that source this file
repository=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

# The user's own settings must not reach the programs under test.
unset HSALITE_BUILD_DIR HSALITE_PEERS HSALITE_ROOTS HSALITE_DEVICE_LIBS

# shellcheck source=tests/llvm.sh
source "$repository/tests/llvm.sh"

# address or thread, in a build with that sanitizer.
: "${HSALITE_TEST_SANITIZER:=}"

# in_profile NAME: a real machine is in the profile "hardware", and in each that it is like.
in_profile() {
	[[ ,$HSALITE_TEST_PROFILE, == *,"$1",* ]]
}

# Only clang 15 is asked for code object versions 2 and 3, and newer distributions lack it.
has_clang_15() {
	command -v clang-15 >/dev/null
}

# ctest shows the case as skipped.
skip() {
	printf 'SKIPPED: %s\n' "$*" >&2
	exit 77
}

run_case() {
	scratch=$(mktemp -d -t hsalite-test.XXXXXX)
	trap 'command -p rm -rf -- "$scratch"' EXIT
	cd "$scratch"
	"test_$1" "${@:2}"
}

failed() {
	printf 'FAILED: %s\n' "$*" >&2
	exit 1
}

# expect_status STATUS COMMAND...: leaves all that the command printed in $output.
expect_status() {
	local status=0
	output=$("${@:2}" 2>&1) || status=$?
	((status == $1)) || failed "${*:2} exited with $status, not $1: $output"
}

expect_output() {
	local text
	for text; do
		[[ $output == *"$text"* ]] || failed "no \"$text\" in: $output"
	done
}

expect_no_output() {
	local text
	for text; do
		[[ $output != *"$text"* ]] || failed "unwanted \"$text\" in: $output"
	done
}

expect_equal() {
	[[ $1 == "$2" ]] || failed "got \"$1\", not \"$2\""
}

# Fills ./path with links to the named programs, to serve as the PATH of a machine with no others.
provide_programs() {
	local program file
	mkdir -p path
	for program; do
		file=$(type -P "$program") || failed "this test needs $program"
		ln -sf "$file" path/
	done
}

# mock NAME SCRIPT: puts a program into ./path.
mock() {
	mkdir -p path
	rm -f "path/$1"
	printf '#!/bin/sh\n%s\n' "$2" >"path/$1"
	chmod +x "path/$1"
}
