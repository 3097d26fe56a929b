#!/usr/bin/env bash
# docs/compatibility.md and docs/environment.md against the runtime. The arguments are call-by-name
# and our library.
# shellcheck disable=SC2016 # the backquotes are Markdown's
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

page=$repository/docs/compatibility.md

# rows_under HEADING: the body of that section's table.
rows_under() {
	sed -n "/^## $1\$/,/^##/p" "$page" | grep '^|' | tail -n +3
}

test_the_page_lists_exactly_the_unimplemented_functions() {
	grep -q hsa_ext_image_create <(rows_under 'Functions that are not implemented')
	"$repository/scripts/generate-unimplemented" --check
}

test_each_unimplemented_function_fails_and_says_so_once() {
	local names
	mapfile -t names < <(rows_under 'Functions that are not implemented' | grep -oE 'hsa_\w+')
	"$1" "$2" "${names[@]}" >statuses 2>messages
	printf '%s 0x1f03 0x1f03\n' "${names[@]}" | diff - statuses
	printf 'hsalite: %s is not implemented\n' "${names[@]}" | diff - <(cut -d : -f 1,2 messages)
}

test_the_page_lists_exactly_the_environment_variables() {
	grep -hoE '"(HSA|HSALITE|ROCR)_[A-Z_]*[A-Z]' \
		"$repository"/runtime/{base/settings,agent/withheld_cus,inspect/dump}.c | tr -d '"' |
		sort -u >expected
	page=$repository/docs/environment.md rows_under 'The library' |
		sed -E 's/^\| `([A-Z_]*[A-Z]).*/\1/' | sort -u | diff - expected
}

run_case "$@"
