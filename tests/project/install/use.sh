#!/usr/bin/env bash
# A user's programs on what prepare.sh left in the folder that each case gets: the source and the
# build that it came from are gone.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

samples=$repository/samples
unset LD_LIBRARY_PATH

# run_samples PREFIX FOLDER: runs the programs in the folder with the prefix's tools.
run_samples() {
	"$1/bin/hsalite-cc" --gpu gfx1102 "$samples/00-hello/hello.hip" -o hello.co
	"$1/bin/hsalite-cc" --gpu gfx1102 "$samples/03-packet/vector_add.hip" -o vector_add.co
	expect_status 0 "$1/bin/hsalite-sim" -- "$2/hello_printf" hello.co
	expect_output 'Hello from lane '{0,1,2,3}' of 4'
	expect_status 0 "$1/bin/hsalite-sim" -- "$2/vector_add" vector_add.co
	expect_output 'sums are right'
}

# build_with_flags FLAGS: pkg-config escapes a space in a path, which read undoes.
build_with_flags() {
	local sample flags
	# shellcheck disable=SC2162
	read -a flags <<<"$1"
	for sample in 00-hello/hello_printf 03-packet/vector_add; do
		cc "$samples/$sample.c" "${flags[@]}" -o "${sample#*/}"
	done
}

hsalite_flags() {
	PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs "${@:2}" hsalite
}

build_client() {
	expect_status 0 cmake -S "$repository/tests/project/install/client" -B build -G Ninja "$@"
	expect_status 0 cmake --build build --verbose
}

use_with_pkg_config() {
	build_with_flags "$(hsalite_flags "$1")"
	expect_status 0 ldd hello_printf
	expect_output "libhsalite.so.0 => $1/lib"
	run_samples "$1" .
}

use_with_find_package() {
	build_client "-DCMAKE_PREFIX_PATH=$1"
	expect_output "$1/lib/libhsalite.so"
	run_samples "$1" build
}

test_layout_is_complete_and_shares_no_path_with_rocm() {
	cd "$1/prefix"
	expect_equal "$(echo bin/* include/*)" 'bin/hsalite bin/hsalite-cc bin/hsalite-sim include/hsalite'
	ls -L lib/libhsalite.{so,a} lib/hsalite/libhsa-runtime64.so{,.1} include/hsalite/{launch,hsa/hsa}.h
	expect_equal "$(find . -name '*hsa*' -not -path '*hsalite*')" ''
}

test_no_file_names_the_source_the_build_or_the_first_prefix() {
	expect_status 1 grep -rlF -e "$1" "$1/prefix"
}

test_command_runs_a_kernel() {
	"$1/prefix/bin/hsalite-cc" --gpu gfx1102 "$samples/00-hello/hello.hip" -o hello.co
	expect_status 0 "$1/prefix/bin/hsalite-sim" -- "$1/prefix/bin/hsalite" run hello.co hello \
		--grid 4 --block 4
	expect_output 'Hello from lane '{0,1,2,3}' of 4'
}

test_debugger_works_from_a_moved_prefix_with_a_space() {
	cp -a "$1/prefix" 'my tools'
	'my tools/bin/hsalite-cc' --gpu gfx1102 "$samples/00-hello/hello.hip" -o hello.co
	expect_status 0 'my tools/bin/hsalite-sim' -- 'my tools/bin/hsalite' debug hello.co hello \
		<<<$'break hello\nrun\ncontinue'
	expect_output 'Breakpoint 1, wave 1, hello' 'Hello from lane 0 of 1'
}

test_python_package_starts_the_simulator_of_a_moved_prefix() {
	cp -a "$1/prefix" 'my tools'
	local packages="$PWD/my tools/lib/python3/dist-packages"
	ls "$packages/hsalite/py.typed"
	'my tools/bin/hsalite-cc' --gpu gfx1102 "$samples/12-python/scale.hip" -o scale.co
	sed 's/unless_gpu=True//' "$samples/12-python/launch.py" >launch.py
	PYTHONPATH=$packages expect_status 0 python3 launch.py scale.co
	expect_output 'sum 749250.0'
}

test_pkg_config_links_the_shared_library() {
	use_with_pkg_config "$1/prefix"
}

test_pkg_config_links_the_library_of_lines() {
	local flags
	read -ra flags < <(hsalite_flags "$1/prefix" hsalite-source)
	cat >lines.c <<-'END'
		#include <hsalite/source.h>
		#include <stdio.h>
		int main(void)
		{
			hsalite_lines *lines;
			hsalite_lines_open("", 0, &lines);
			puts(hsalite_source_error());
		}
	END
	cc lines.c "${flags[@]}" -o lines
	expect_status 0 ./lines
	expect_output "no source lines"
}

test_pkg_config_links_the_static_library() {
	local flags
	flags=$(hsalite_flags "$1/prefix" --static)
	build_with_flags "${flags/ -lhsalite/ -l:libhsalite.a}"
	expect_status 0 ldd hello_printf
	expect_no_output libhsalite
	run_samples "$1/prefix" .
}

test_find_package_links_the_shared_library() {
	use_with_find_package "$1/prefix"
}

test_amds_library_name_leads_to_the_moved_library() {
	local folder=$1/prefix/lib/hsalite
	printf '#include <hsa/hsa.h>\nint main(void) { return hsa_init() || hsa_shut_down(); }\n' >init.c
	cc init.c "-I$1/prefix/include/hsalite" "-L$folder" "-Wl,-rpath,$folder" -lhsa-runtime64 -o init
	expect_status 0 ldd init
	expect_output "libhsalite.so.0 => $1/prefix/lib"
	expect_status 0 "$1/prefix/bin/hsalite-sim" -- ./init
}

test_archive_works_wherever_it_is_unpacked() {
	mkdir 'my tools'
	tar -xf "$1"/packages/*.tar.gz --strip-components=1 -C 'my tools'
	use_with_pkg_config "$PWD/my tools"
	use_with_find_package "$PWD/my tools"
}

# Unpacked with CMake, as only Debian has dpkg.
test_debian_package_works_and_names_its_dependencies() {
	cmake -E tar xf "$1"/packages/*.deb
	output=$(tar -xOf control.tar.* ./control)
	expect_output 'Package: hsalite' libelf1 libdrm-amdgpu1 libdw1 libedit2 rocm-device-libs
	tar -xf data.tar.*
	use_with_pkg_config "$PWD/usr"
	use_with_find_package "$PWD/usr"
}

test_fetch_content_builds_the_library_alone_with_gcc_alone() {
	provide_programs gcc as ld ar ranlib sh cmake ninja pkg-config git git-upload-pack \
		basename sed uname
	PATH=$PWD/path CC=gcc CMAKE_C_COMPILER_LAUNCHER='' build_client \
		"-DHSALITE_URL=file://$1/origin.git" -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF
	expect_output runtime/system/init.c
	expect_no_output -Werror -Wall clang llvm hsalite-src/{sim,tests,tools}/ libhsalite.a
	run_samples "$1/prefix" build
}

run_case "$@"
