#!/usr/bin/env bash
# The main job on the core alone, which is installed in the prefix that each case gets.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

prefix=$2
PATH=$HSALITE_TEST_BIN:$PATH
unset LD_LIBRARY_PATH

build_program() {
	local flags
	# shellcheck disable=SC2162 # pkg-config escapes a space in a path, which read undoes
	read -a flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs hsalite)
	cc "$1" "${flags[@]}" -o program
	expect_status 0 ldd program
	expect_output "libhsalite.so.0 => $prefix/lib"
}

# build_lesson_0 TARGET
build_lesson_0() {
	build_program "$repository/samples/00-hello/hello_printf.c"
	hsalite-cc --gpu "$1" "$repository/samples/00-hello/hello.hip" -o hello.co
}

test_it_installs_the_library_and_its_headers_and_has_no_part() {
	expect_equal "$(cd "$prefix" && echo *)" 'include lib'
	output=$(nm "$prefix/lib/libhsalite.so")
	expect_output queue_submit
	expect_no_output saved_waves_visit waves_collect timeline_add breakpoint_at
}

test_lesson_0_prints() {
	local target
	for target in gfx906 gfx1102; do
		build_lesson_0 $target
		expect_status 0 hsalite-sim --gpu $target -- ./program hello.co
		expect_output 'Hello from lane '{0,1,2,3}' of 4'
	done
}

test_lesson_0_is_refused_without_pcie_atomics() {
	build_lesson_0 gfx1102
	expect_status 1 hsalite-sim --no-pcie-atomics -- ./program hello.co
	expect_output 'cannot launch hello on GPU 0' 'need PCIe atomics' -mprintf-kind=buffered
	expect_no_output 'Hello from'
}

test_a_function_of_a_missing_part_answers_as_an_unimplemented_one() {
	cat >attach.c <<-END
		#include <hsalite/debug.h>
		int main(void)
		{
			hsalite_debug *session;
			hsalite_debug_attach(&session);
			return hsalite_debug_attach(&session) != HSALITE_STATUS_NOT_IMPLEMENTED;
		}
	END
	build_program attach.c
	expect_status 0 hsalite-sim -- ./program
	expect_output 'hsalite: hsalite_debug_attach is not implemented' HSALITE_MINIMAL
	expect_equal "$(wc -l <<<"$output")" 1
}

test_a_timeline_that_it_cannot_write_is_named() {
	build_lesson_0 gfx1102
	HSALITE_TRACE=trace.json expect_status 0 hsalite-sim -- ./program hello.co
	expect_output 'ignoring HSALITE_TRACE' 'Hello from lane 3'
}

run_case "$@"
