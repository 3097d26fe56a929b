#!/usr/bin/env bash
# The man pages of the build in the folder that each case gets, and the script that makes them.
# shellcheck source=tests/project/manual/commands.sh
source "$(dirname -- "$0")/commands.sh"

unset MANOPT MANROFFOPT MAN_KEEP_FORMATTING

# page_of BUILD COMMAND
page_of() {
	echo "$1/share/man/man1/${2// /-}.1"
}

render() {
	MANWIDTH=${2:-80} man --warnings=w --local-file "$1"
}

# generate_with HELP: the command that makes a manual in ./share, for an hsalite-cc with that help.
generate_with() {
	mkdir -p bin
	ln -sf "$HSALITE_TEST_BIN"/{hsalite,hsalite-sim} bin
	printf '%s' "$1" >help
	printf 'cat %q\n' "$PWD/help" >bin/hsalite-cc
	bash "$repository/tools/manual/generate.sh" 1.0 bin share
}

test_pages_render_without_warnings() {
	local command width
	list_commands
	for command in "${commands[@]}"; do
		for width in 60 80 132; do
			output=$(render "$(page_of "$1" "$command")" "$width" 2>warnings)
			expect_equal "$(<warnings)" ''
			expect_output $'\nNAME\n' $'\nSYNOPSIS\n' $'\nDESCRIPTION\n' $'\nSEE ALSO\n'
		done
	done
}

test_each_page_has_a_line_for_apropos() {
	local command
	list_commands
	for command in "${commands[@]}"; do
		expect_status 0 lexgrog "$(page_of "$1" "$command")"
		expect_output "\"${command// /-} - "
	done
}

test_every_option_is_in_the_synopsis_or_has_an_entry() {
	local command option count=0
	list_commands
	for command in "${commands[@]}"; do
		render "$(page_of "$1" "$command")" 1000 >page
		sed -nE '/^SYNOPSIS/,/^$/p; /^OPTIONS/,/^[A-Z]/{/^ {5,7}-/p}' page >options
		for option in $(options_of "$command"); do
			grep -qE -- "[ []$option([^[:alnum:]-]|$)" options ||
				failed "the page of $command lacks $option"
			count=$((count + 1))
		done
	done
	((count >= 40)) || failed "found only $count options"
}

# This also finds a quote or a hyphen that roff has turned into another character.
test_every_line_of_the_help_is_in_the_page() {
	local command line
	list_commands
	for command in "${commands[@]}"; do
		output=$(render "$(page_of "$1" "$command")" 1000 | tr -s ' \n' ' ' | tr -d ':')
		help_of "$command" | sed -E 's/^[Uu]sage://; /^Example/d' |
			tr -d '`:' | tr -s ' ' >lines
		while read -r line; do
			expect_output "$line"
		done <lines
	done
}

test_installed_files_are_found_after_a_move() {
	local command
	list_commands
	install_manual "$1" "$PWD/first"
	mv first 'my tools'
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086 # man joins "hsalite run" by itself
		expect_status 0 env MANPATH="$PWD/my tools/share/man" man --where $command
		expect_equal "$output" "$PWD/my tools/share/man/man1/${command// /-}.1"
	done
	for command in hsalite hsalite-sim hsalite-cc; do
		grep -q "^complete .* $command\$" \
			"my tools/share/bash-completion/completions/$command"
	done
	expect_equal "$(find 'my tools' -lname '/*')" ''
	expect_status 1 grep -rlF -e "$1" -e "$repository" -e "$PWD" 'my tools'
}

test_new_option_reaches_the_page_and_the_completion() {
	generate_with "usage: hsalite-cc [OPTION]...
Does little.

  --colour NAME    one of red, green or blue
  --odd            .begins like a request, with \\n, 'a' and ~
"
	output=$(render share/man/man1/hsalite-cc.1 200)
	expect_output '--colour NAME' ".begins like a request, with \\n, 'a' and ~"
	output=$(<share/bash-completion/completions/hsalite-cc)
	expect_output "[--colour]='red green blue'"
}

test_page_of_a_former_subcommand_is_removed() {
	mkdir -p share/man/man1
	touch share/man/man1/hsalite-gone.1
	generate_with "$(help_of hsalite-cc)"
	expect_status 0 ls share/man/man1
	expect_no_output hsalite-gone.1
}

test_help_in_an_unknown_layout_ends_the_build() {
	local start=$'usage: hsalite-cc FILE\nDoes little.\n\n'
	expect_status 1 generate_with "$start"$'     stray\n'
	expect_output 'line 4 of' 'hsalite-cc --help' stray
	expect_status 1 generate_with "$start"$'  --fast has one space\n'
	expect_output 'two spaces' --fast
	expect_status 1 generate_with $'Does little.\n'
	expect_output 'the usage must come first'
	expect_status 1 generate_with ''
	expect_output 'printed nothing'
	[[ ! -e share/bash-completion/completions/hsalite ]] || failed "it would count as done"
}

run_case "$@"
