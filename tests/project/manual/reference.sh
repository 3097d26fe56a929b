#!/usr/bin/env bash
# docs/reference.md, and the script that writes it.
# shellcheck disable=SC2016 # the backticks are Markdown's
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

page=$repository/docs/reference.md

# The script works on the tree that it is in.
copy_tree() {
	mkdir -p docs include scripts
	cp "$page" docs
	cp -r "$repository/include/hsalite" include
	cp "$repository/scripts/generate-reference.py" scripts
}

# add_header TEXT: the text begins on line 4.
add_header() {
	printf '/* A new header. */\n#ifndef NEW_H\n#define NEW_H\n%s\n#endif\n' "$1" \
		>include/hsalite/new.h
}

# What the compiler sees of the headers, with the definitions of their macros.
preprocess() {
	printf '#include "%s"\n' "$repository"/include/hsalite/*.h |
		cc -E -dD -P "-I$repository/include" -
}

# expect_entries NAME...: each is in the index, in a heading and in a block of code.
expect_entries() {
	local name
	sed -n '/^```c$/,/^```$/p' "$page" >code
	for name; do
		grep -qE "^\|.*\[\`$name\`\]" "$page" || failed "the index lacks $name"
		grep -qE "^#.*\`$name\`" "$page" || failed "no heading has $name"
		grep -qw "$name" code || failed "no declaration has $name"
	done
}

test_page_is_current() {
	expect_status 0 "$repository/scripts/generate-reference.py" --check
}

test_page_has_every_function_type_and_macro_that_the_compiler_sees() {
	local names
	preprocess >seen
	mapfile -t names < <(grep -oP '\bhsalite_\w+|^#define \KHSALITE_\w+(?=[ (].)' seen |
		sort -u)
	output=" ${names[*]} "
	expect_output ' hsalite_launch ' ' hsalite_debug_wave ' ' HSALITE_FOREVER '
	expect_entries "${names[@]}"
}

test_every_link_within_the_page_leads_to_a_heading() {
	local anchor anchors
	sed -nE 's/^#+ //p' "$page" | tr -d '`,.' | tr 'A-Z ' 'a-z-' |
		awk '{ print seen[$0] ? $0 "-" seen[$0] : $0; seen[$0]++ }' >headings
	anchors=$(grep -oP '\]\(#\K[^)]+' "$page")
	for anchor in $anchors; do
		grep -qxF -- "$anchor" headings || failed "no heading is #$anchor"
	done
}

test_check_fails_on_a_stale_page_and_leaves_it() {
	copy_tree
	add_header 'void hsalite_new(void);'
	expect_status 1 scripts/generate-reference.py --check
	expect_output 'is stale' '+void hsalite_new(void);'
	cmp docs/reference.md "$page"
	scripts/generate-reference.py
	expect_status 0 scripts/generate-reference.py --check
}

test_comment_covers_the_declarations_up_to_the_next_gap_or_comment() {
	copy_tree
	add_header '/* Pairs. They come in twos. */

/* Both are like hsalite_d(). */
int hsalite_a(void);
/* A remark. */
int hsalite_b(void (*each)(int),
	      void *data);
int hsalite_e(void);
/* Covers <one>. */
#define HSALITE_C(x) \
	(x)

int hsalite_d(void);'
	scripts/generate-reference.py
	expect_equal "$(sed -n '/^### Pairs/,/^int hsalite_d/{/./p}' docs/reference.md)" '### Pairs
They come in twos.
#### `hsalite_a`, `hsalite_b`, `hsalite_e`
```c
int hsalite_a(void);
/* A remark. */
int hsalite_b(void (*each)(int),
              void *data);
int hsalite_e(void);
```
Both are like [`hsalite_d()`](#hsalite_d).
#### `HSALITE_C`
```c
#define HSALITE_C(x) \
        (x)
```
Covers \<one>.
#### `hsalite_d`
```c
int hsalite_d(void);'
}

test_declaration_that_is_not_understood_is_an_error() {
	local text
	copy_tree
	for text in 'extern int hsalite_count;' 'int hsalite_a(void), hsalite_b(void);' \
		'int hsalite_a(void); int hsalite_b(void);' 'enum { HSALITE_A };' \
		'typedef struct { int a; } hsalite_a, hsalite_b;' 'DECLARE(hsalite_a);' \
		$'static inline int hsalite_a(void) { return 0; }\nint hsalite_b(void);' \
		$'#if 0\nint hsalite_a(void);\n#endif' $'// A comment\nint hsalite_a(void);' \
		$'int hsalite_a(void)\nint hsalite_b(void);' 'int hsalite_a(void'; do
		add_header "$text"
		expect_status 1 scripts/generate-reference.py
		expect_output 'include/hsalite/new.h:4: cannot understand' "${text%%$'\n'*}"
		cmp docs/reference.md "$page"
	done
}

run_case "$@"
