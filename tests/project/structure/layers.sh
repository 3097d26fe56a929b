#!/usr/bin/env bash
# No folder of the library uses a later one. The arguments are a file that lists the library's
# objects, and the folders of runtime/ in their order.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# Prints "USER OWNER SYMBOL" for each symbol that one folder takes from another.
symbol_edges() {
	xargs -d '\n' nm -A --extern-only <"$1" | awk '{
		folder = $0
		gsub(/\/\.\//, "/", folder)
		sub(/\/[^\/]*\.c\.o:.*/, "", folder)
		sub(/.*(\/hsalite-runtime\.dir\/|\/hsalite-)/, "", folder)
		sub(/\.dir$/, "", folder)
		if ($(NF - 1) == "U")
			uses[folder " " $NF]
		else if ($(NF - 1) !~ /[wV]/)
			owner[$NF] = folder
	} END {
		for (use in uses)
			if (split(use, words, " ") && words[2] in owner)
				print words[1], owner[words[2]], words[2]
	}'
}

# The same for headers, which may hold code of their own.
include_edges() {
	(cd "$repository" && grep -r '^#include "' gpu kfd loader trap runtime) |
		sed -E 's|runtime/||g; s|^([a-z]+)/.*"([a-z]+)/(.*)"|\1 \2 \3|'
}

# upward_edges FOLDER...: filters the edges. The three folders below runtime/ may use only gpu/.
upward_edges() {
	awk -v order="$*" 'BEGIN {
		rank["gpu"] = 1
		rank["kfd"] = rank["loader"] = rank["trap"] = 2
		for (i = split(order, folders, " "); i > 0; i--)
			rank[folders[i]] = 2 + i
	} $1 != $2 && !(rank[$2] && rank[$2] < rank[$1])'
}

test_no_object_uses_a_symbol_of_a_later_folder() {
	expect_equal "$(symbol_edges "$1" | upward_edges "${@:2}")" ''
}

test_no_file_includes_a_header_of_a_later_folder() {
	expect_equal "$(include_edges | upward_edges "${@:2}")" ''
}

test_two_folders_in_the_wrong_order_are_found() {
	local order=" ${*:2} "
	order=${order/ signal queue / queue signal }
	output=$({ symbol_edges "$1" && include_edges; } | upward_edges "$order")
	expect_output 'queue signal signal_create' 'queue signal wait.h'
}

test_every_source_of_the_runtime_is_in_one_of_its_folders() {
	cd "$repository/runtime"
	expect_equal "$(ls)" "$(printf '%s\n' CMakeLists.txt "${@:2}" | sort)"
}

run_case "$@"
