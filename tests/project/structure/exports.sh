#!/usr/bin/env bash
# What the library exports. The arguments are a file that lists its objects, and the library.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

exported() {
	nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort
}

test_every_public_name_in_the_source_is_exported_and_no_other() {
	xargs -d '\n' nm --extern-only --defined-only <"$1" |
		awk '$3 ~ /^(hsa|hsalite|_amdgpu)_/ { print $3 }' | sort >defined
	grep -qx hsa_init defined
	exported "$2" | cut -d @ -f 1 | sort | diff defined - ||
		failed "runtime/system/functions.def must list the names marked <"
}

# A program asks for each function by name and version.
test_the_functions_of_each_release_keep_their_version() {
	expect_equal "$(exported "$2" | comm -13 - <(sort "$repository/tests/project/structure/released.txt"))" ''
}

test_the_library_needs_only_libc_libelf_and_libdrm() {
	expect_equal "$(readelf --dynamic "$2" | sed -nE 's/.*NEEDED.*\[(lib[a-z_]+)\..*/\1/p' |
		grep -vxE 'libc|libelf|libdrm|libdrm_amdgpu')" ''
}

run_case "$@"
