# shellcheck shell=bash
#
# Runs a program under --check, and compares its findings with what a test has planted.
# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

here=$repository/tests/sim/check
sim=$HSALITE_TEST_BIN/hsalite-sim
machine=() # the simulator's options

ulimit -c 0

# line_of FILE NAME: the number of the line whose comment is that name.
line_of() {
	grep -nE "(// $2|/\* $2 \*/)$" "$here/$1" | cut -d : -f 1 | grep .
}

# check STATUS COMMAND...: with one thread, the first thread to go wrong is always the same.
check() {
	expect_status "$1" "$sim" "${machine[@]}" --threads 1 --check --json=findings.json -- "${@:2}"
}

# expect_finding KEY=JSON...: the run had one finding, with these members. A dot leads into an object.
expect_finding() {
	python3 "$here/compare_finding.py" findings.json "$@" || failed "in: $output"
}

expect_clean() {
	expect_no_output hsalite-sim:
	[[ ! -s findings.json ]] || failed "unwanted findings: $(<findings.json)"
}
