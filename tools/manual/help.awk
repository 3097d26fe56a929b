# Reads help texts, each from a file that is named after its command, for pages.awk and
# completion.awk. It keeps to POSIX awk. A line that is none of these ends the build:
#
#   usage: COMMAND ...    a "usage"; more of them follow, indented to the same column
#   Some sentences.       a "paragraph", which ends with the first line that ends in a full stop
#   Some words:           a "heading" of the items below it
#     TAG  some words     an "item": an option, a subcommand or a form of argument. Two spaces end
#                         the tag, and lines that are indented further continue the words.
#   Example:              each indented line below it is an "example"
#   Label: word word      a "list", which indented lines continue
#
# Command c, from 1 to commands, has name[c] and blocks[c]. Its block b has kind[c, b], text[c, b],
# tag[c, b] in an item or a list, and is_attached[c, b] if no empty line comes before it.

function fail(message) {
	print "tools/manual: " message >"/dev/stderr"
	has_failed = 1
	exit 1
}

function refuse(reason) {
	fail("cannot convert line " FNR " of `" name[commands] " --help`: " reason \
		". tools/manual/help.awk describes the layout. The line is:\n" $0)
}

function trim(string) {
	sub(/^ +/, "", string)
	sub(/ +$/, "", string)
	return string
}

function add_block(its_kind, its_tag, its_text) {
	last = commands SUBSEP (++blocks[commands])
	kind[last] = its_kind
	tag[last] = its_tag
	text[last] = trim(its_text)
	is_attached[last] = open != ""
	open = its_kind
}

function continue_block() {
	text[last] = trim(text[last] " " trim($0))
}

function is_option(c, b) {
	return kind[c, b] == "item" && tag[c, b] ~ /^-/
}

function is_subcommand(c, b) {
	return kind[c, b] == "item" && (name[c] " " tag[c, b]) in command_named
}

FNR == 1 {
	name[++commands] = FILENAME
	sub(/.*\//, "", name[commands])
	command_named[name[commands]] = commands
	open = ""
	if (tolower($1) != "usage:")
		refuse("the usage must come first")
}

/[^ -~]/ { refuse("it has a tab, or a character that is not printable ASCII") }

FNR == 1 || (open == "usage" && /^       [^ ]/) {
	add_block("usage", "", substr($0, 8))
	if (index(text[last] " ", name[commands] " ") != 1)
		refuse("a usage must begin with the command's name")
	next
}

/^ *$/ { open = ""; next }

/^Examples?:$/ { open = "example"; next }

open == "example" && /^  / {
	add_block("example", "", "")
	text[last] = substr($0, 3)
	next
}

(open == "item" || open == "list") && /^   / { continue_block(); next }

/^  [^ ]/ {
	gap = index(substr($0, 3) "  ", "  ")
	add_block("item", substr($0, 3, gap - 1), substr($0, gap + 2))
	next
}

/^ / { refuse("it is indented, but is no item and continues none") }

open == "paragraph" && text[last] !~ /\.$/ { continue_block(); next }

/^[^.]*:$/ { add_block("heading", "", substr($0, 1, length($0) - 1)); next }

/^[A-Z][^.:]*:( [a-z0-9-]+)+$/ {
	add_block("list", substr($0, 1, index($0, ":") - 1), substr($0, index($0, ":") + 1))
	next
}

{ add_block("paragraph", "", $0) }

END {
	if (has_failed)
		exit 1
	if (commands != ARGC - 1)
		fail("a command printed nothing for --help")
	for (last in kind)
		if (kind[last] == "item" && text[last] == "")
			fail("two spaces and a description must follow this in --help: " tag[last])
}
