# After help.awk: prints the shell function _hsalite_describe, which completion.sh explains.

function quoted(string) {
	gsub(/  +/, " ", string)
	gsub(/'/, "'\"'\"'", string)
	return "'" trim(string) "'"
}

function continues_list(c, b) {
	return kind[c, b] == "list" && is_attached[c, b]
}

# The words of the list whose label is the placeholder's plural, as "Targets:" is for TARGET. The
# lists right below it count for their own command alone.
function listed_words(c, placeholder,    other, b, words) {
	for (other = 1; other <= commands; other++)
		for (b = 1; b <= blocks[other]; b++)
			if (kind[other, b] == "list" && toupper(tag[other, b]) == placeholder "S") {
				words = words " " text[other, b]
				while (other == c && continues_list(c, b + 1))
					words = words " " text[c, ++b]
			}
	return words
}

# The first run of three or more single words that match the pattern: "a, b, c" or "a, b or c".
function enumeration(sentence, pattern,    words, parts) {
	if (!match(sentence, "(^| )" pattern "(, " pattern ")+( or " pattern ")?"))
		return ""
	words = substr(sentence, RSTART, RLENGTH)
	sentence = substr(sentence, RSTART + RLENGTH)
	# In "a, b, c, or something else", only the first three are values.
	sub(/, or( .*)?$/, "", words)
	gsub(/,| or /, " ", words)
	return split(words, parts, " ") >= 3 ? " " words : enumeration(sentence, pattern)
}

# Forms such as "kfd=ERROR", "renderN=ERROR" and "gpuN", for N = 0 and each of "ONE, TWO or THREE".
function expanded_forms(sentence,    words, count, endings, ending_count, i, j, result) {
	ending_count = split(enumeration(sentence, "[A-Z][A-Z]+"), endings, " ")
	count = split(sentence, words, /[ :;,]+/)
	for (i = 1; i <= count; i++) {
		if (words[i] !~ /^[a-z]+(N|N?=[A-Z]+)$/)
			continue
		sub(/=.*/, "=", words[i])
		sub(/N/, "0", words[i])
		if (words[i] !~ /=$/ || !ending_count)
			result = result " " words[i]
		else
			for (j = 1; j <= ending_count; j++)
				result = result " " words[i] endings[j]
	}
	return result
}

# What may stand for a placeholder, such as "NAME|DIR", that the sentence describes.
function choices(c, placeholder, sentence,    parts, count, i, result) {
	count = split(placeholder, parts, "|")
	for (i = 1; i <= count; i++)
		if (parts[i] !~ /[A-Z]/)
			result = result " " parts[i]
		else if (parts[i] ~ /^(FILE|PATH|SOURCE)$/)
			result = result " <file>"
		else if (parts[i] == "DIR")
			result = result " <folder>"
		else if (parts[i] == "PROGRAM")
			result = result " <program>"
		else
			result = result listed_words(c, parts[i]) expanded_forms(sentence) \
				enumeration(sentence, "[a-z][a-z0-9:-]*")
	return result
}

# Returns whether the name is new. A usage repeats options that an item has described.
function add_name(option) {
	if (index(options " ", " " option " "))
		return 0
	options = options " " option
	return 1
}

# Only an option that is written with a space, as "--gpu TARGET" is, takes the next word.
function add_option(c, option, sentence,    space) {
	space = index(option, " ")
	if (space) {
		if (add_name(substr(option, 1, space - 1)))
			values = values "\n\t\t\t[" substr(option, 1, space - 1) "]=" \
				quoted(choices(c, substr(option, space + 1), sentence))
		return
	}
	# What is left of --trace[=GROUP], -Wl,OPTION and -DNAME is --trace, -Wl, and -D.
	sub(/\[.*/, "", option)
	if (option ~ /^-[A-Z][A-Z]+$/)
		option = substr(option, 1, 2)
	else if (option ~ /[,=][A-Z]+$/)
		sub(/[A-Z]+$/, "", option)
	add_name(option)
}

# "in:PATH" gives "in:<file>", and "lds:BYTES" gives "lds:".
function add_forms(forms,    words, count, i) {
	count = split(forms, words, " ")
	for (i = 1; i <= count; i++) {
		sub(/(PATH|FILE).*/, "<file>", words[i])
		sub(/[A-Z].*/, "", words[i])
		if (!index(arguments " ", " " words[i] " ") &&
		    !index(arguments " ", " " words[i] "<file> "))
			arguments = arguments " " words[i]
	}
}

function add_items(c, exceptions,    b, spellings, count, i, first) {
	for (b = 1; b <= blocks[c]; b++) {
		if (is_subcommand(c, b)) {
			subcommands = subcommands " " tag[c, b]
		} else if (is_option(c, b)) {
			count = split(tag[c, b], spellings, ", ")
			for (i = 1; i <= count; i++) {
				split(spellings[i], first, " ")
				if (!index(exceptions, " " first[1] " "))
					add_option(c, spellings[i], text[c, b])
			}
		} else if (kind[c, b] == "item") {
			add_forms(tag[c, b])
		}
	}
}

# The options of "Other options go to clang, such as -g and -mversion=3 to 6".
function add_other_options(c, sentence,    words, count, i, stem, number, most) {
	count = split(sentence, words, /[,.]? |\.$/)
	for (i = 1; i <= count; i++) {
		if (words[i] ~ /^-.*=[0-9]+$/ && words[i + 1] == "to") {
			stem = substr(words[i], 1, index(words[i], "="))
			most = words[i + 2] + 0
			for (number = substr(words[i], length(stem) + 1) + 0; number <= most; number++)
				add_option(c, stem number)
		} else if (words[i] ~ /^-/) {
			add_option(c, words[i])
		}
	}
}

function add_paragraph(c, sentence,    parts, rest) {
	if (sentence ~ /^Other options/)
		add_other_options(c, sentence)
	if (match(sentence, "`" name[c] " --[a-z-]+`"))
		add_name(substr(substr(sentence, RSTART, RLENGTH - 1), length(name[c]) + 3))
	if (match(sentence, /takes what `[^`]+` takes[^.]*/)) {
		split(substr(sentence, RSTART, RLENGTH), parts, "`")
		if (!(parts[2] in command_named))
			fail("`" name[c] " --help` refers to `" parts[2] "`, which is no command")
		rest = parts[3] " "
		gsub(/,/, " ", rest)
		add_items(command_named[parts[2]], rest)
	}
}

# Takes the operands from the first usage, and the options that only a usage has, such as -o FILE.
function add_usage(c, usage, is_first,    words, count, i, word) {
	usage = substr(usage, length(name[c]) + 1)
	gsub(/\[[A-Z ]*OPTION[^ ]*/, "", usage)
	if (usage ~ / PROGRAM/)
		wraps = "true"
	count = split(usage, words, " ")
	for (i = 1; i <= count; i++) {
		word = words[i]
		gsub(/\[|\]|\./, "", word)
		if (word ~ /^--?[^-]/ && words[i] !~ /\]/ && match(words[i + 1], /^[A-Z]+/)) {
			add_option(c, word " " substr(words[++i], 1, RLENGTH))
		} else if (word ~ /^-/) {
			add_option(c, word)
		} else if (is_first) {
			operands = operands " " quoted(word == "COMMAND" ? subcommands : \
				word == "ARG" ? arguments : choices(c, word))
			repeats = words[i] ~ /\.\.\./ ? "true" : "false"
		}
	}
}

function describe(c,    b) {
	values = operands = subcommands = arguments = ""
	wraps = repeats = "false"
	options = " --help"
	add_items(c)
	for (b = 1; b <= blocks[c]; b++)
		if (kind[c, b] == "paragraph")
			add_paragraph(c, text[c, b])
	for (b = 1; kind[c, b] == "usage"; b++)
		add_usage(c, text[c, b], b == 1)

	print "\t" quoted(name[c]) ")"
	print "\t\toptions=" quoted(options)
	print "\t\tvalues=(" values (values == "" ? "" : "\n\t\t") ")"
	print "\t\toperands=(" trim(operands) ")"
	print "\t\trepeats=" repeats " wraps=" wraps
	print "\t\t;;"
}

END {
	print "\n# Generated from the commands' --help.\n_hsalite_describe() {\n\tcase $1 in"
	for (c = 1; c <= commands; c++)
		describe(c)
	print "\t*) return 1 ;;\n\tesac\n}"
}
