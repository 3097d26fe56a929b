# shellcheck shell=bash
#
# Compiling with hsalite-cc, and reading the result with LLVM's tools.

# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

cc=$HSALITE_TEST_BIN/hsalite-cc
kernels=$repository/tests/tools/cc/kernels

# compile OPTION... SOURCE: makes out.co, and leaves its header, symbols and metadata in $output.
compile() {
	expect_status 0 "$cc" "$@" -o out.co
	output=$(llvm-readelf --file-header --dyn-syms --notes out.co | tr -s ' ')
	expect_output 'Type: DYN'
}

# Writes small.hip, which is quick to compile as it uses no library function.
write_small() {
	echo 'extern "C" __global__ void small(int *out) { *out = warpSize; }' >small.hip
}

# Checks that everything.hip has its kernels, and that three of the four make host calls.
compile_everything() {
	compile -Wall -Wextra "$@" "$kernels/everything.hip"
	expect_output prints.kd asserts.kd allocates.kd quiet.kd ' factor' ' counter'
	expect_equal "$(grep -c hidden_hostcall_buffer <<<"$output")" 3
}
