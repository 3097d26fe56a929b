#!/usr/bin/env bash
# Every link in the README, the docs and the lessons leads to a file, and a link from a function's
# name leads to the file that defines that function. Usage: links.sh SOURCE_ROOT
set -euo pipefail

links=0 broken=0
for page in "$1"/README.md "$1"/docs/*.md "$1"/samples/README.md "$1"/samples/*/README.md; do
	while IFS=$'\t' read -r text target; do
		file=$(dirname -- "$page")/${target%%#*}
		links=$((links + 1))
		if [[ ! -e $file ]]; then
			echo "$page: there is no $target"
			broken=$((broken + 1))
		elif [[ $text =~ ^\`([a-z_]+)\`$ && $file == *.[ch] ]] &&
			! grep -qE "^[a-z].*[ *]${BASH_REMATCH[1]}\(" "$file"; then
			echo "$page: $target does not define $text"
			broken=$((broken + 1))
		fi
	done < <(grep -oE '\[[^][]+\]\([^):]+\)' "$page" | sed -E 's/^\[(.*)\]\((.*)\)$/\1\t\2/')
done
echo "$links links, $broken broken"
((links > 0 && broken == 0))
