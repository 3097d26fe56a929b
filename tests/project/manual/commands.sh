# shellcheck shell=bash
#
# What the built commands say of themselves. It is read here without tools/manual/help.awk, so that
# a mistake there cannot hide itself.
# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

export PATH=$HSALITE_TEST_BIN:$PATH LC_ALL=C.UTF-8

# help_of COMMAND: the command is one argument, such as "hsalite run".
help_of() {
	local words
	read -ra words <<<"$1"
	"${words[@]}" --help
}

# Fills $subcommands and $commands.
list_commands() {
	mapfile -t subcommands < <(help_of hsalite | awk '/^Example/ { exit } /^  / { print $1 }')
	[[ " ${subcommands[*]} " == *' run '* ]] || failed "no run among: ${subcommands[*]}"
	# shellcheck disable=SC2034 # for the scripts that source this file
	commands=(hsalite "${subcommands[@]/#/hsalite }" hsalite-sim hsalite-cc)
}

# options_of COMMAND: the options in its usage, and those that begin a line of its help.
options_of() {
	help_of "$1" |
		sed -nE '/^Example/q; /^ {7}hsalite|^[Uu]sage:/p; s/^  (-([^ ]| [^ ])*).*/ \1/p' |
		{ grep -oE '[ []--?[[:alnum:]][[:alnum:]-]*' || true; } | cut -c 2- | sort -u
}

# install_manual BUILD PREFIX: the rules of tools/manual alone, which write nothing into the build.
install_manual() {
	DESTDIR='' cmake --install "$1/tools/manual" --prefix "$2" >/dev/null
}
