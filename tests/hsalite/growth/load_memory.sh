#!/usr/bin/env bash
# Loading code takes no more host memory than it does on AMD's runtime.
# Arguments: the program of load_memory.c, and the folders of our runtime and of AMD's.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

readonly program=$2
declare -rA libraries=([hsalite]=$3 [rocr]=$4)

# The peak varies by this much with the simulator's threads and the kernel's counting.
readonly noise_kib=2048

# peak_on RUNTIME SOURCE KERNEL COUNT
peak_on() {
	"$HSALITE_TEST_BIN/hsalite-sim" --gpu gfx1102 -- env LD_LIBRARY_PATH="${libraries[$1]}" \
		HSALITE_TEST_RUNTIME="$1" HSALITE_TEST_TARGET=gfx1102 HSALITE_TEST_PROFILE=default \
		"$program" "$2" "$HSALITE_TEST_KERNELS/gfx1102/growth-$3.co" "$4" | tail -n 1
}

# compare KERNEL COUNT
compare() {
	local source ours theirs excess=0
	for source in file memory; do
		ours=$(peak_on hsalite "$source" "$@")
		theirs=$(peak_on rocr "$source" "$@")
		echo "from $source: $ours KiB, and $theirs KiB on ROCr"
		((ours <= theirs + noise_kib)) || excess=1
	done
	((!excess)) || failed "hsalite takes more"
}

test_one_large_object() {
	compare large 1
}

test_an_object_with_many_kernels() {
	compare 20000 1
}

test_many_objects_of_a_megabyte() {
	compare medium 30
}

test_many_small_objects() {
	compare tiny 1000
}

run_case "$@"
