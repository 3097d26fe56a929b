#!/usr/bin/env bash
# The pages' form and their excerpts of source, and that check-page notices a page that is wrong.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# check_block STATUS KIND LINE...: has check-page judge a page with one block.
check_block() {
	printf '%s\n' '```console' "${@:3}" '```' >README.md
	expect_status "$1" "$repository/tests/project/lessons/check-page" "$HSALITE_TEST_BIN/.." \
		"$2" README.md
}

test_a_page_with_other_output_fails() {
	check_block 0 any-gpu '$ seq 2' 1 2
	check_block 1 any-gpu '$ seq 2' 1 3
	expect_output $'-3\n+2'
	check_block 1 any-gpu '$ seq 2' 1
	check_block 1 any-gpu '$ seq 2' 1 2 3
	check_block 1 any-gpu '$ echo warning >&2'
}

test_a_command_may_fail_only_where_the_page_shows_it() {
	check_block 1 any-gpu '$ false'
	check_block 1 any-gpu '$ false |' '  cat' '$ true'
	check_block 0 any-gpu '$ false' '$ echo $?' 1
	check_block 1 any-gpu '$ true' '$ echo $?' 1
}

test_a_page_with_nothing_to_run_fails() {
	check_block 1 named-gpu '$ seq 1' 1
	expect_output 'no named-gpu block'
	check_block 1 any-gpu '$ hsalite-sim -- true'
	expect_output 'no any-gpu block'
}

test_each_lesson_is_in_the_index_and_ends_with_something_to_try() {
	local folder
	for folder in "$repository"/samples/*/; do
		grep -qF "($(basename "$folder")/README.md)" "$repository/samples/README.md" ||
			failed "the index lacks $folder"
		expect_equal "$(grep '^## ' "$folder/README.md" | tail -n 1)" '## Try'
	done
}

# Indentation aside, each block of code on a page is a run of lines in a file of its lesson.
test_excerpts_are_in_the_source() {
	local folder source line excerpt='' fence='```' count=0
	for folder in "$repository"/samples/*/; do
		source=$(find "$folder" -regex '.*\.\(c\|h\|hip\|S\|py\)' -exec sed 's/^\s*//' {} +)
		while read -r line; do
			if [[ $line == "$fence" ]]; then
				[[ $source$'\n' == *"$excerpt"* ]] || failed "no file in $folder has: $excerpt"
				excerpt='' count=$((count + 1))
			elif [[ $line != "$fence"* ]]; then
				excerpt+=$line$'\n'
			fi
		done < <(sed -nE "/^$fence(c|asm|python)$/,/^$fence$/p" "$folder/README.md")
	done
	((count > 0)) || failed 'found no excerpt'
}

run_case "$@"
