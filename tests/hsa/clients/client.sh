# shellcheck shell=bash
#
# Runs a client on a simulated machine with either runtime, and proves which of them it used. The
# scripts of this folder take the folder of built programs and the peers' prefix as arguments.
# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

programs=$2
peers=$3
hsalite_library=$(realpath "$HSALITE_TEST_BIN/../lib/libhsalite.so")
hsalite_filter=$(realpath "$HSALITE_TEST_BIN/../lib/hsalite/libhsa-runtime64.so.1")
rocr_library=$(realpath "$peers/lib/libhsa-runtime64.so.1")
preload=$programs/libwitness.so
machine=()     # the simulator's options
environment=() # NAME=VALUE for the client

ulimit -c 0
unset LD_LIBRARY_PATH LD_PRELOAD "${!HSA_@}" "${!HIP_@}" "${!ROCR_@}" "${!OMP_@}" "${!ACC_@}" \
	HSALITE_HOSTCALL_WARNING HSALITE_STRICT

# simulate STATUS ARGUMENT_OF_ENV...
simulate() {
	rm -f -- *.maps dispatches.json
	expect_status "$1" env "LD_PRELOAD=$preload" "$HSALITE_TEST_BIN/hsalite-sim" "${machine[@]}" \
		--stats dispatches.json -- env "${environment[@]}" "${@:2}"
	expect_no_output hsalite-sim:
}

# expect_mapped PROGRAM PATTERN FILE...: of the libraries whose names begin with the pattern, the
# program had exactly these.
expect_mapped() {
	expect_equal "$(grep -oE " /(.*/)?($2)[^/]*$" "${1##*/}.maps" | cut -c 2- | sort -u)" \
		"$(printf '%s\n' "${@:3}" | sort)"
}

# expect_runtime PROGRAM FILE...
expect_runtime() {
	expect_mapped "$1" 'libhsa-runtime64|libhsalite\.so' "${@:2}"
}

# expect_dispatch TARGET GRID BLOCK: such a GPU ran a kernel of that shape.
expect_dispatch() {
	grep -q "\"target\":\"$1\".*\"grid\":\[$2,1,1\],\"block\":\[$3,1,1\]" dispatches.json ||
		failed "no $1 ran $2 work-items in groups of $3"
}

# Each of the three takes STATUS PROGRAM [ARG...], and leaves what was printed in $output.

on_hsalite() {
	simulate "$1" "$HSALITE_TEST_BIN/hsalite" exec -- "${@:2}"
	expect_runtime "$2" "$hsalite_filter" "$hsalite_library"
}

# The prefix's whole folder would also replace the libgomp under test. Only ROCr is taken from it,
# under both of its names, with the newer C++ library that it needs.
on_rocr() {
	local preload=$preload:$peers/lib/libstdc++.so.6:$rocr_library
	mkdir -p links
	ln -sf "$rocr_library" links/libhsa-runtime64.so
	simulate "$1" "LD_LIBRARY_PATH=$PWD/links" "${@:2}"
	expect_runtime "$2" "$rocr_library"
}

on_debians_rocr() {
	simulate "$@"
	expect_runtime "$2" "$(system_library libhsa-runtime64.so.1)"
}

system_library() {
	realpath -e "$(gcc-12 -print-file-name="$1")"
}
