# shellcheck shell=bash
# shellcheck source=tests/shell.sh
#
# For scripts that are given the case, hsa-measure and a runtime, in that order.
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

program=$2
library=$3
simulator=("$HSALITE_TEST_BIN/hsalite-sim" --gpu gfx1102)
declare -A cost
unset HSALITE_BUFFER_CACHE HSALITE_LOG HSALITE_TRACE

# measure MEASURE [COUNT]
measure() {
	"${simulator[@]}" -- "$program" "$library" "$@" >figures
	cat figures
}

# read_figure FIGURE: puts the totals from the last measure into ${cost[NAME]}.
read_figure() {
	local line pair
	line=$(grep "^$1 " figures) || failed "there is no figure $1"
	for pair in ${line#* }; do
		# shellcheck disable=SC2034 # for the scripts that source this file
		cost[${pair%=*}]=${pair#*=}
	done
}

# expect_between LEAST MOST VALUE WHAT
expect_between() {
	(($1 <= $3 && $3 <= $2)) || failed "$4: $3, which is not between $1 and $2"
}
