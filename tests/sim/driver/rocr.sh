#!/usr/bin/env bash
# AMD's runtime describes the simulated machines as it described the real ones.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

# matches MACHINE COUNT: of the rows that both listings have, all agree, and there are that many.
matches() {
	"$sim" --machine "$1" -- "$client" >simulated
	output=$(awk -F '\t' '
		{ key = $1 FS $2 FS $3; sub(/\(0x.*/, "", $4) }
		NR == FNR { real[key] = $4; next }
		key in real { count++; if (real[key] != $4) print key, $4, "is really", real[key] }
		END { print count }' "$repository/tests/sim/driver/machines/$1.tsv" simulated)
	expect_equal "$output" "$2"
}

test_the_radeon_pro_vii_has_its_real_rows() {
	matches radeon-pro-vii 19
}

test_the_two_rx7600xt_have_their_real_rows() {
	matches rx7600xt-x2-no-atomics 44
}

test_the_five_rx7900xtx_have_their_real_rows() {
	matches rx7900xtx-x5 115
}

test_a_hidden_gpu_is_skipped() {
	expect_status 0 "$sim" --gpu gfx908 --gpu gfx1101 --deny gpu0 -- "$client"
	expect_output gfx1101
	expect_no_output gfx908
}

run_case "$@"
