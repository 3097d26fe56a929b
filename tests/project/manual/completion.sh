#!/usr/bin/env bash
# Types at an interactive bash, which loads the installed completion on demand as a user's does.
# shellcheck source=tests/project/manual/commands.sh
source "$(dirname -- "$0")/commands.sh"

# prepare BUILD: leaves us in a folder with a few files.
prepare() {
	install_manual "$1" "$scratch/prefix"
	cat >"$scratch/bashrc" <<-'END'
		prefix=$(pkg-config --variable=prefix bash-completion)
		source "$prefix"/share/bash-completion/bash_completion
		bind '"\C-o": insert-completions'
		bind -x '"\C-t": printf "%s\n" "$READLINE_LINE" >&3; READLINE_LINE='
		complete -W 'north south' compass
		unset HISTFILE prefix
	END
	mkdir -p files/topology
	cd files
	touch add.co data.bin 'two words.hip'
}

# type_keys KEYS: prints the line as it is afterwards, without running it. With a session of its
# own, the shell leaves the terminal of whoever runs the tests alone.
type_keys() {
	printf '%s\024' "$1" | env -i "PATH=$PATH" "HOME=$scratch" TERM=dumb INPUTRC=/dev/null \
		"XDG_DATA_DIRS=$scratch/prefix/share" \
		setsid --wait bash --noprofile --rcfile "$scratch/bashrc" -i 3>&1 &>/dev/null
}

# expect_tab LINE ADDED: pressing Tab at the end of the line adds that text.
expect_tab() {
	expect_equal "$(type_keys "$1"$'\t')" "$1$2"
}

sorted() {
	printf '%s\n' "$@" | sort | paste -sd ' '
}

# offers LINE: what is offered for the line's last word, sorted and on one line.
offers() {
	local line words
	line=$(type_keys "$1"$'\017')
	read -ra words <<<"${line#"${1% *}"}"
	[[ $line == "$1" ]] || sorted "${words[@]}"
}

# expect_offers LINE WORD...: those words and no others.
expect_offers() {
	expect_equal "$(offers "$1")" "$(sorted "${@:2}")"
}

test_every_subcommand_is_offered() {
	prepare "$1"
	list_commands
	expect_offers 'hsalite ' "${subcommands[@]}"
	expect_tab 'hsalite ban' 'dwidth '
	expect_tab 'hsalite --v' 'ersion '
	expect_tab 'hsalite nonsense ' ''
}

test_every_option_is_offered() {
	local command option count=0
	prepare "$1"
	list_commands
	for command in "${commands[@]}"; do
		output=" $(offers "$command -" | tr -d ,) "
		for option in --help $(options_of "$command"); do
			expect_output " $option "
			count=$((count + 1))
		done
	done
	((count >= 50)) || failed "found only $count options"
}

test_debug_offers_the_options_of_run_but_the_timeout() {
	prepare "$1"
	expect_tab 'hsalite debug add.co add --gr' 'id '
	expect_tab 'hsalite run add.co add --ti' 'meout '
	expect_tab 'hsalite debug add.co add --ti' ''
}

test_compiler_offers_the_clang_options_that_it_names() {
	prepare "$1"
	expect_tab 'hsalite-cc -mw' 'avefrontsize64 '
	expect_tab 'hsalite-cc -mprintf-kind=' 'buffered '
	expect_offers 'hsalite-cc -mcode' -mcode-object-version={3..6}
	expect_tab 'hsalite-cc -W' 'l,'
}

# A refusal names the choices from the simulator's own tables, and not from its help.
test_simulator_offers_the_values_that_it_takes() {
	local option choices
	prepare "$1"
	for option in --vary --linux --machine; do
		expect_status 2 hsalite-sim "$option" nonsense -- true
		read -ra choices < <(sed -E 's/.*(choose from|one of)//; s/,|\.$//g' <<<"$output")
		((${#choices[@]} > 1)) || failed "no choices in: $output"
		[[ $option != --machine ]] || choices+=(topology)
		expect_offers "hsalite-sim $option " "${choices[@]}"
	done
	expect_status 2 hsalite-sim --gpu nonsense -- true
	read -ra choices <<<"${output#*choose from}"
	expect_offers 'hsalite inspect add.co --gpu ' "${choices[@]}"
	output=" $(offers 'hsalite-sim --gpu ') "
	expect_output "${choices[@]/%/ }" ' gfx803 '
}

test_every_offered_denial_is_accepted() {
	local denial denials
	prepare "$1"
	denials=$(offers 'hsalite-sim --deny ')
	output=$denials
	expect_output kfd=EACCES render0=EPERM gpu0
	for denial in $denials; do
		expect_status 0 hsalite-sim --deny "$denial" -- true
	done
}

test_values_are_completed_across_equals_signs_and_colons() {
	prepare "$1"
	expect_tab 'hsalite-sim --machine=radeon-p' 'ro-vii '
	expect_tab 'hsalite-sim --deny kfd=EA' 'CCES '
	expect_tab 'hsalite-sim --deny=kfd=EA' 'CCES '
	expect_tab 'hsalite-cc --gpu gfx906:' 'xnack- '
	expect_offers 'hsalite-cc --which ' gpu hip clang linker device-libs
}

test_files_and_folders_are_offered_where_they_belong() {
	prepare "$1"
	expect_tab 'hsalite run a' 'dd.co '
	expect_tab 'hsalite run --grid 4 a' 'dd.co '
	expect_tab 'hsalite-cc tw' 'o\ words.hip '
	expect_tab 'hsalite-cc x.hip -o a' 'dd.co '
	expect_tab 'hsalite-sim --stats=d' 'ata.bin '
	expect_tab 'hsalite doctor --report ' 'topology/'
	expect_tab 'hsalite run --grid a' ''
	expect_tab 'hsalite run add.co a' ''
	expect_tab 'hsalite info a' ''
}

test_kernel_arguments_are_completed() {
	prepare "$1"
	expect_tab 'hsalite run add.co add u3' '2:'
	expect_tab 'hsalite run add.co add u32:1 ino' 'ut:'
	expect_tab 'hsalite run add.co add u32:1 null in:d' 'ata.bin '
	expect_tab 'hsalite run add.co add out:to' 'pology/'
}

test_wrapped_command_completes_its_own_line() {
	local wrapper
	prepare "$1"
	for wrapper in 'hsalite-sim --' 'hsalite-sim --gpu=gfx906 --deny kfd=EPERM --trace --' \
		'hsalite-sim --trace' 'hsalite exec --'{,strict} 'hsalite debug --'; do
		expect_tab "$wrapper hsalite-s" 'im '
		expect_tab "$wrapper compass n" 'orth '
	done
	expect_tab 'hsalite-sim -- hsalite run add.co add --bl' 'ock '
	expect_tab 'hsalite-sim -- hsalite run add.co add in:d' 'ata.bin '
	expect_tab 'hsalite-sim --linux=6.1 -- hsalite exec -- compass s' 'outh '
	expect_tab 'hsalite-sim -- compass --small' ''
}

test_command_may_be_named_by_its_path() {
	prepare "$1"
	ln -s "$HSALITE_TEST_BIN" bin
	# For a command with a path, bash 5.2 spends the first Tab on loading the completion.
	output=$(type_keys $'bin/hsalite-sim --small-b\t\t')
	expect_output 'bin/hsalite-sim --small-bar '
	expect_tab 'hsalite-sim -- bin/hsalite doc' 'tor '
}

run_case "$@"
