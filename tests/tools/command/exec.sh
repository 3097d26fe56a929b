#!/usr/bin/env bash
# hsalite exec, against a stand-in for AMD's library that says when it is the one in use.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

# Makes other/libhsa-runtime64.so{,.1}, and programs that reach a runtime by linking and by dlopen.
make_programs() {
	mkdir other
	echo 'ROCR_1 { hsa_init; };' >versions
	cc -x c - -shared -fPIC -o other/libhsa-runtime64.so.1 -Wl,--version-script=versions \
		-Wl,-soname,libhsa-runtime64.so.1 <<<'int hsa_init(void) { return 77; }'
	ln -s libhsa-runtime64.so.1 other/libhsa-runtime64.so
	cc -x c - -o links -Lother -lhsa-runtime64 "-Wl,--disable-new-dtags,-rpath,$PWD/other" \
		<<<'int hsa_init(void); int main(void) { return hsa_init(); }'
	cc -x c - -o opens -ldl <<-'END'
		#include <dlfcn.h>
		int main(int argc, char **argv)
		{
			void *library = dlopen(argv[argc - 1], RTLD_NOW);
			int status = ((int (*)(void))dlsym(library, "hsa_init"))();

			return argc > 2 ? status + dlclose(library) : status;
		}
	END
}

# Our hsa_init succeeds under the simulator.
expect_every_way_reaches_hsalite() {
	local way words
	export LD_LIBRARY_PATH=$PWD/other
	for way in ./links "./opens libhsa-runtime64.so" "./opens libhsa-runtime64.so.1"; do
		read -ra words <<<"$way"
		expect_status 77 hsalite-sim -- "${words[@]}"
		expect_status 0 hsalite-sim -- "$1" exec -- "${words[@]}"
		expect_equal "$output" ""
	done
}

test_linking_with_an_rpath_and_opening_by_either_name_reach_hsalite() {
	make_programs
	expect_every_way_reaches_hsalite hsalite
	LD_PRELOAD=$PWD/other/libhsa-runtime64.so.1 expect_status 0 simulated exec ./links
}

test_another_runtime_that_is_loaded_after_all_is_named() {
	local other=$PWD/other/libhsa-runtime64.so
	make_programs
	expect_status 77 hsalite exec ./opens "$other"
	expect_output "opens has loaded another runtime, $other"
	expect_status 77 hsalite exec sh -c '"$@"; exit' - ./opens and-closes "$other"
	expect_output "opens has loaded another runtime, $other"
	expect_equal "$(wc -l <<<"$output")" 1
}

# Without privileges, no such program can be made.
test_a_program_that_ignores_preloading_is_warned_of() {
	mkdir bin
	cp "$(type -P true)" bin/privileged
	chgrp $(($(id -g) + 1)) bin/privileged || return 0
	chmod g+s bin/privileged
	PATH=$PATH:$PWD/bin expect_status 0 hsalite exec privileged
	expect_output "privileged is set-user-ID or set-group-ID"
}

test_a_prefix_with_spaces_and_colons_works() {
	local prefix="$PWD/my tools: new"
	make_programs
	mkdir -p "$prefix/bin" "$prefix/lib/hsalite" temporary
	cp "$build/bin/hsalite" "$prefix/bin"
	cp -P "$build"/lib/libhsalite{,-source}.so* "$prefix/lib"
	expect_refusal 1 "$prefix/bin/hsalite" exec true
	expect_output libhsa-runtime64.so.1 "Install hsalite again"

	cp -P "$build"/lib/hsalite/{libhsa-runtime64.so*,libhsalite-watch.so} "$prefix/lib/hsalite"
	TMPDIR=$PWD/temporary expect_every_way_reaches_hsalite "$prefix/bin/hsalite"
	expect_equal "$(ls temporary)" ""
}

test_existing_values_and_the_programs_options_are_kept() {
	local ours
	ours=$(realpath "$build")/lib/hsalite
	LD_PRELOAD=libm.so.6 LD_LIBRARY_PATH=/a:/b expect_status 0 \
		hsalite exec printenv LD_PRELOAD LD_LIBRARY_PATH
	expect_equal "$output" "libm.so.6:$ours/libhsa-runtime64.so.1:$ours/libhsalite-watch.so"$'\n'"$ours:/a:/b"
	expect_equal "$(hsalite exec printf '[%s]' --strict --help -- 'a b')" "[--strict][--help][--][a b]"
}

test_the_exit_status_is_passed_on() {
	local mode
	for mode in -- --strict; do
		expect_status 42 hsalite exec $mode sh -c 'exit 42'
		expect_refusal 127 hsalite exec $mode ./absent
		expect_refusal 126 hsalite exec $mode /dev/null
		# xargs exits with 125 only if its command has died of a signal.
		expect_status 125 xargs hsalite exec $mode sh -c 'kill -TERM $$' </dev/null
	done
	expect_refusal 2 hsalite exec --strict
}

test_a_signal_reaches_the_program() {
	local mode status
	mkfifo ready
	for mode in -- --strict; do
		hsalite exec $mode sh -c 'trap "exit 9" TERM; echo >ready; while :; do sleep 0.05; done' &
		read -r <ready
		kill -TERM $!
		status=0
		wait $! || status=$?
		expect_equal $status 9
	done
}

# Like HIP, this program exits with 0 whatever happens to its load.
test_strict_fails_a_program_that_ignores_the_refusal() {
	local careless=(sh -c '"$@"; exit 0' - "$build/samples/vector_add")
	expect_status 0 simulated --no-pcie-atomics -- exec "${careless[@]}" "$kernels/tools-hello.co"
	expect_output "will not run" "PCIe atomics"
	expect_status 1 simulated --no-pcie-atomics -- \
		exec --strict "${careless[@]}" "$kernels/tools-hello.co"
	expect_output hello "under --strict"
	expect_status 0 simulated --no-pcie-atomics -- \
		exec --strict "${careless[@]}" "$kernels/tools-sample-vector_add.co"
	expect_output "sums are right"
}

run_case "$@"
