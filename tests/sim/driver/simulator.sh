# shellcheck shell=bash
#
# What the scripts of this folder share. Their second argument is the program under the simulator.
# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

sim=$HSALITE_TEST_BIN/hsalite-sim
client=$2

# works SCENARIO [OPTION...]: the raw client gets through, and breaks no rule.
works() {
	expect_status 0 "$sim" "${@:2}" -- "$client" "$1"
	expect_no_output hsalite-sim:
}
