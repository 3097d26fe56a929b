#!/usr/bin/env bash
# Every link in the manual and the lessons leads to a file, and to a heading there if it names one.
# A link from a function's name leads to the file that defines that function, and the README links
# to every page of the manual. Usage: links.sh SOURCE_ROOT
# shellcheck disable=SC2016 # the backquotes are Markdown's
set -euo pipefail
shopt -s globstar
cd "$1"

# anchors PAGE: what GitHub makes of each heading. It numbers those that repeat.
anchors() {
	sed -nE '/^```/,/^```/d; s/^#+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-' |
		awk '{ print seen[$0] ? $0 "-" seen[$0] : $0; seen[$0]++ }'
}

report() {
	echo "$*"
	broken=$((broken + 1))
}

links=0 broken=0
for page in ./*.md docs/**/*.md samples/**/README.md; do
	while IFS=$'\t' read -r text target; do
		file=$(dirname -- "$page")/${target%%#*}
		[[ $target != '#'* ]] || file=$page
		links=$((links + 1))
		if [[ ! -e $file ]]; then
			report "$page: there is no $target"
		elif [[ $target == *'#'* ]] && ! grep -qxF -- "${target#*#}" <(anchors "$file"); then
			report "$page: there is no heading for $target"
		elif [[ $text =~ ^\`([a-z_]+)\`$ && $file == *.[ch] ]] &&
			! grep -qE "^[a-z].*[ *]${BASH_REMATCH[1]}\(" "$file"; then
			report "$page: $target does not define $text"
		fi
	done < <(grep -oE '\[[^][]+\]\([^):]+\)' "$page" | sed -E 's/^\[(.*)\]\((.*)\)$/\1\t\2/')
done
for page in docs/**/*.md; do
	grep -qF "($page)" README.md || report "README.md: there is no link to $page"
done
echo "$links links, $broken broken"
((links > 0 && broken == 0))
