#!/usr/bin/env bash
# The hsalite-sim command: its options, its exit status and the program's environment.
# shellcheck disable=SC2016 # the inner shells expand their own variables
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

test_help_has_an_example_and_the_targets() {
	expect_status 0 "$sim" --help
	expect_output Example: 'Targets: gfx900 gfx906 ' $' gfx1200 gfx1201\n' ' mi300a '
}

# misused TEXT OPTION...
misused() {
	expect_status 2 "$sim" "${@:2}"
	expect_output 'hsalite-sim: ' "$1"
}

test_wrong_usage_is_named() {
	misused 'no program to run' --log
	misused '--fast is not an option' --fast -- true
	misused '--gpu needs a value' --gpu
	misused "no target 'gfx1'; choose from gfx900" --gpu gfx1 -- true
	misused 'choose from 6.1 6.12' --linux 5.4 -- true
	misused "--waive does not take 'all'; choose from waitcnt" --waive all -- true
	misused "not '-1'" --chaos -1 -- true
	misused "not '0'" --threads 0 -- true
	misused 'the machine has 1' --gpu gfx90a --hive -- true
	misused 'GPU 0, a gfx1100, which has no xGMI' --gpu=gfx1100{,} --hive -- true
	misused 'GPU 1, a gfx942, which is unlike GPU 0' --gpu=gfx{90a,942} --hive -- true
	misused 'exclude each other' --gpu gfx906 --machine radeon-pro-vii -- true
	misused 'nor one of radeon-pro-vii' --machine absent -- true
	misused "the machine's GPUs are 0 to 0" --deny gpu1 -- true
	misused 'cannot write statistics to no/file' --stats no/file -- true
}

test_the_exit_status_is_the_programs() {
	expect_status 0 "$sim" -- true
	expect_status 42 "$sim" -- sh -c 'exit 42'
	expect_status 143 "$sim" -- sh -c 'kill $$'
	expect_status 127 "$sim" -- no-such-program
	touch plain
	expect_status 126 "$sim" -- ./plain
}

test_a_failing_chaos_run_prints_its_seed() {
	expect_status 0 "$sim" --chaos 9 -- true
	expect_equal "$output" ''
	expect_status 1 "$sim" --chaos 9 -- false
	expect_output '--chaos 9'
}

test_a_fully_static_program_is_refused() {
	echo 'int main(void) { return 0; }' >main.c
	"$1" -static main.c -o static
	expect_status 126 "$sim" -- ./static
	expect_output 'fully static'
}

test_children_stay_simulated_and_a_preload_is_kept() {
	LD_PRELOAD=libm.so.6 expect_status 0 "$sim" -- sh -c 'sh -c "test -c /dev/kfd && cat /proc/self/maps"'
	expect_output /libm.so.6 /libhsalite-sim.so
}

test_a_signal_reaches_the_program_and_nothing_is_left_behind() {
	mkdir temporary
	TMPDIR=$PWD/temporary expect_status 7 "$sim" -- \
		sh -c 'test -d "$TMPDIR"/* && trap "exit 7" TERM && kill $PPID && while :; do :; done'
	expect_equal "$(ls temporary)" ''
}

# /proc/cpuinfo knows nothing of the tunable, so it says what the CPU really has.
test_the_best_build_that_the_cpu_can_run_is_loaded() {
	local folder=hsalite
	[[ -d $HSALITE_TEST_BIN/../lib/hsalite/glibc-hwcaps ]] || skip 'this build has only the portable simulator'
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 expect_status 0 "$sim" -- cat /proc/self/maps
	expect_output /hsalite/libhsalite-sim.so
	! grep -qw avx2 /proc/cpuinfo || folder=x86-64-v3
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F expect_status 0 "$sim" -- cat /proc/self/maps
	expect_output "/$folder/libhsalite-sim.so"
	! grep -qw avx512vl /proc/cpuinfo || folder=x86-64-v4
	expect_status 0 "$sim" -- cat /proc/self/maps
	expect_output "/$folder/libhsalite-sim.so"
}

test_a_moved_copy_finds_its_library() {
	mkdir -p 'a place/bin' 'a place/lib/hsalite'
	cp "$sim" 'a place/bin'
	expect_status 126 'a place/bin/hsalite-sim' -- true
	expect_output 'cannot find' libhsalite-sim.so
	cp "$HSALITE_TEST_BIN"/../lib/hsalite/libhsalite-sim{,-chooser}.so 'a place/lib/hsalite'
	expect_status 0 'a place/bin/hsalite-sim' -- sh -c 'test -c /dev/kfd && cat /proc/self/maps'
	expect_output 'a place/lib/hsalite/libhsalite-sim.so'
}

test_the_next_run_removes_what_a_killed_one_left_and_nothing_else() {
	local signal
	mkdir -p temporary/hsalite-sim-backup/mine
	export TMPDIR=$PWD/temporary
	for signal in KILL PIPE; do
		expect_status $((128 + $(kill -l $signal))) env --default-signal=PIPE "$sim" -- \
			sh -c "kill -$signal \$PPID; exec sleep 20"
		expect_equal "$(find temporary -name machine | wc -l)" 1
	done
	mkdir temporary/hsalite-sim-unused
	expect_status 0 "$sim" -- true
	expect_equal "$(find temporary -mindepth 1 -printf '%f ')" 'hsalite-sim-backup mine '
}

test_a_run_leaves_the_folder_of_a_live_one_alone() {
	mkdir temporary
	TMPDIR=$PWD/temporary expect_status 0 "$sim" -- \
		sh -c 'env -u LD_PRELOAD "$0" -- true && test -c /dev/kfd' "$sim"
}

run_case "$@"
