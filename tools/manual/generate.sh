#!/usr/bin/env bash
# generate.sh VERSION BIN SHARE [EMULATOR...]: asks the commands in the folder BIN for their --help,
# and writes man pages and bash completion below SHARE.
#
# help2man would add Perl to the build. It also knows no subcommands, and makes no completion.
set -euo pipefail
export LC_ALL=C

here=$(dirname -- "$0")
version=$1 bin=$2 emulator=("${@:4}")
pages=$3/man/man1 completions=$3/bash-completion/completions

work=$(mktemp -d -t hsalite-manual.XXXXXX)
trap 'rm -rf -- "$work"' EXIT

# convert PROGRAM: runs that awk program on the help texts so far.
convert() {
	VERSION=$version PAGES=$pages awk -f "$here/help.awk" -f "$1" "${helps[@]}"
}

helps=("$work/hsalite")
"${emulator[@]}" "$bin/hsalite" --help >"$work/hsalite"
subcommands=$(sed -nE '/^Examples?:$/q; s/^  ([a-z][a-z-]*)(  .*)?$/\1/p' "$work/hsalite")
for subcommand in $subcommands; do
	helps+=("$work/hsalite $subcommand")
	"${emulator[@]}" "$bin/hsalite" "$subcommand" --help >"${helps[-1]}"
done
helps+=("$work/hsalite-sim" "$work/hsalite-cc")
"${emulator[@]}" "$bin/hsalite-sim" --help >"$work/hsalite-sim"
bash "$bin/hsalite-cc" --help >"$work/hsalite-cc"

# The page of a subcommand that is gone would otherwise still be installed.
mkdir -p -- "$pages" "$completions"
rm -f -- "$pages"/hsalite*.1 "$completions"/hsalite*
convert "$here/pages.awk"

{
	cat -- "$here/completion.sh"
	convert "$here/completion.awk"
} >"$work/completion"
# bash-completion loads the file that has the command's name.
ln -s hsalite "$completions/hsalite-sim"
ln -s hsalite "$completions/hsalite-cc"
cp -- "$work/completion" "$completions/hsalite"
