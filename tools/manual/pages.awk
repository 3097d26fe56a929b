# After help.awk: writes a man page for each command into the folder $PAGES. The pages have no date,
# so that a build can be repeated exactly.

BEGIN {
	# roff would take these as requests, or print characters that a shell does not know.
	escapes["\\"] = "\\e"
	escapes["-"] = "\\-"
	escapes["'"] = "\\(aq"
	escapes["\""] = "\\(dq"
	escapes["`"] = "\\(ga"
	escapes["^"] = "\\(ha"
	escapes["~"] = "\\(ti"
}

function escape(string,    result, i, letter) {
	for (i = 1; i <= length(string); i++) {
		letter = substr(string, i, 1)
		result = result (letter in escapes ? escapes[letter] : letter)
	}
	return result
}

function in_font(font, string) {
	return "\\f" font escape(string) "\\fR"
}

# A line that begins with a full stop would be a request.
function line(roff) {
	return (roff ~ /^\./ ? "\\&" : "") roff "\n"
}

function page_name(command) {
	gsub(/ /, "-", command)
	return command
}

function reference(command) {
	return in_font("B", page_name(command)) "(1)"
}

# A usage or a tag: what is typed as it stands is bold, and what stands for something is italic.
function syntax(string,    result, word) {
	while (match(string, /[A-Za-z0-9-]/)) {
		result = result escape(substr(string, 1, RSTART - 1))
		string = substr(string, RSTART)
		if (match(string, /^[A-Z]+/)) {
			word = substr(string, 1, RLENGTH)
			placeholders[word] = 1
			result = result in_font("I", word)
		} else {
			match(string, /^-+[A-Za-z0-9-]*|^[a-z0-9][a-z0-9-]*(\.[0-9]+)?:?/)
			word = substr(string, 1, RLENGTH)
			result = result in_font("B", word)
		}
		string = substr(string, length(word) + 1)
	}
	return result escape(string)
}

# Sentences, with the same fonts for `code`, options, variables and the page's placeholders.
function prose(string,    result, word) {
	while (match(string, /`[^`]+`|[A-Za-z0-9_-]+/)) {
		result = result escape(substr(string, 1, RSTART - 1))
		word = substr(string, RSTART, RLENGTH)
		string = substr(string, RSTART + RLENGTH)
		if (word ~ /^`/)
			result = result in_font("B", substr(word, 2, length(word) - 2))
		else if (word ~ /^(--?[A-Za-z]|--[0-9]|HSALITE_)/)
			result = result in_font("B", word)
		else
			result = result (word in placeholders ? in_font("I", word) : escape(word))
	}
	return result escape(string)
}

# A subcommand has its line in the list of commands. The others have their first sentence.
function summary(c,    parent, b, sentence) {
	for (parent = 1; parent <= commands; parent++)
		for (b = 1; b <= blocks[parent]; b++)
			if (is_subcommand(parent, b) && name[parent] " " tag[parent, b] == name[c])
				return text[parent, b]
	for (b = 1; b <= blocks[c] && sentence == ""; b++)
		if (kind[c, b] == "paragraph")
			sentence = text[c, b]
	if (sentence == "")
		fail("`" name[c] " --help` must say in a sentence what the command does")
	gsub(/ \([^)]*\)/, "", sentence)
	sub(/\.( .*)?$/, "", sentence)
	return tolower(substr(sentence, 1, 1)) substr(sentence, 2)
}

function section_of(c, b) {
	if (kind[c, b] == "usage")
		return "SYNOPSIS"
	if (kind[c, b] == "example")
		return "EXAMPLES"
	if (kind[c, b] == "heading")
		return kind[c, b + 1] == "item" ? section_of(c, b + 1) : "DESCRIPTION"
	if (kind[c, b] == "item")
		return is_option(c, b) ? "OPTIONS" : is_subcommand(c, b) ? "COMMANDS" : "ARGUMENTS"
	if (kind[c, b] == "list")
		return "VALUES"
	if (text[c, b] ~ /^The exit status/)
		return "EXIT STATUS"
	if (text[c, b] ~ /^HSALITE_/)
		return "ENVIRONMENT"
	if (text[c, b] ~ /^Other options/)
		return "OPTIONS"
	if (is_attached[c, b] && kind[c, b - 1] == "item")
		return section_of(c, b - 1)
	return "DESCRIPTION"
}

function block(c, b, is_first,    new_paragraph) {
	new_paragraph = is_first ? "" : ".PP\n"
	if (kind[c, b] == "usage")
		return (is_first ? "" : ".br\n") line(syntax(text[c, b]))
	if (kind[c, b] == "example")
		return line(escape(text[c, b]))
	if (kind[c, b] == "heading" && is_option(c, b + 1))
		return ".SS " escape(text[c, b]) "\n"
	if (kind[c, b] == "heading")
		return new_paragraph line(prose(text[c, b] ":"))
	if (kind[c, b] == "list")
		return ".TP\n" line(escape(tag[c, b])) line(in_font("B", text[c, b]))
	if (is_subcommand(c, b))
		return ".TP\n" line(syntax(tag[c, b])) \
			line(prose(text[c, b]) "; see " reference(name[c] " " tag[c, b]))
	if (kind[c, b] == "item")
		return ".TP\n" line(syntax(tag[c, b])) line(prose(text[c, b]))
	return new_paragraph line(prose(text[c, b]))
}

# The three programs, and the subcommands that the text names.
function see_also(c,    other, b, is_named, result) {
	for (other = 1; other <= commands; other++) {
		is_named = name[other] !~ / /
		for (b = 1; b <= blocks[c]; b++)
			if (index(text[c, b], name[other]))
				is_named = 1
		if (is_named && other != c)
			result = result (result == "" ? "" : ",\n") reference(name[other])
	}
	return line(result)
}

function write_page(c,    file, b, title, body, titles, count, i) {
	# A sentence may use a placeholder before the tag that has it.
	split("", placeholders)
	for (b = 1; b <= blocks[c]; b++)
		if (kind[c, b] == "usage" || kind[c, b] == "item")
			syntax(kind[c, b] == "usage" ? text[c, b] : tag[c, b])

	body["NAME"] = line(escape(page_name(name[c]) " - " summary(c)))
	for (b = 1; b <= blocks[c]; b++) {
		title = section_of(c, b)
		body[title] = body[title] block(c, b, body[title] == "")
	}
	if (body["EXAMPLES"] != "")
		body["EXAMPLES"] = ".EX\n" body["EXAMPLES"] ".EE\n"
	body["SEE ALSO"] = see_also(c)

	file = ENVIRON["PAGES"] "/" page_name(name[c]) ".1"
	print ".\\\" Generated from `" name[c] " --help`. Edit that text instead." >file
	print ".TH " escape(toupper(page_name(name[c]))) " 1 \"\" \"hsalite " ENVIRON["VERSION"] \
		"\" \"hsalite manual\"" >file
	# A hyphen that roff adds would look like a part of an option or a name. After an example,
	# groff goes back to the hyphenation in the register HY.
	print ".nr HY 0\n.nh\n.ad l" >file
	count = split("NAME,SYNOPSIS,DESCRIPTION,COMMANDS,OPTIONS,ARGUMENTS,VALUES,EXIT STATUS," \
		"ENVIRONMENT,EXAMPLES,SEE ALSO", titles, ",")
	for (i = 1; i <= count; i++)
		if (body[titles[i]] != "")
			printf ".SH %s\n%s", titles[i], body[titles[i]] >file
	close(file)
}

END {
	for (c = 1; c <= commands; c++)
		write_page(c)
}
