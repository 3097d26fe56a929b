# Prints a line for each buffered printf of OpenCL C or C that LLVM compiles wrongly
# (AMDGPUPrintfRuntimeBinding.cpp). It reads the IR from before that pass, and then from after it.

# @.str = private constant [5 x i8] c"abcd\00", align 1
FNR == NR && /^@.* constant \[[0-9]+ x i8\] c".*\\00"/ {
	text = substr($0, index($0, " c\"") + 3)
	sub(/\\00".*/, "", text)
	texts[$1] = text
}

function byte_count(text) {
	sub(/\\00.*/, "", text)
	gsub(/\\\\|\\[0-9A-F][0-9A-F]/, "x", text)
	return length(text)
}

# The constant string in an argument, or "".
function text_of(argument) {
	return match(argument, /@[-A-Za-z0-9$._]+/) ? texts[substr(argument, RSTART, RLENGTH)] : ""
}

# Splits at the commas between a call's arguments, and returns how many there are.
function split_arguments(rest, arguments,    count, depth, at, c) {
	count = 1
	arguments[1] = ""
	for (at = 1; at <= length(rest) && depth >= 0; at++) {
		c = substr(rest, at, 1)
		depth += (c ~ /[(<[{]/) - (c ~ /[])>}]/)
		if (c == "," && depth == 0)
			arguments[++count] = ""
		else
			arguments[count] = arguments[count] c
	}
	return count
}

function readable(format) {
	gsub(/\\0A/, "\\n", format)
	return "\"" format "\""
}

# A string that fills its last word is stored without the word that ends it, so what follows moves.
FNR == NR && / call .*@printf\(/ {
	count = split_arguments(substr($0, index($0, "@printf(") + 8), arguments)
	format = rest = text_of(arguments[1])
	gsub(/%%/, "", rest)
	for (i = 2; i < count && match(rest, /%[^cdieEfFgGaAosuxXp]*[cdieEfFgGaAosuxXp]/); i++) {
		letter = substr(rest, RSTART + RLENGTH - 1, 1)
		rest = substr(rest, RSTART + RLENGTH)
		text = text_of(arguments[i])
		if (letter == "s" && text != "" && byte_count(text) % 4 == 0)
			print "printf(" readable(format) ") will print a wrong line: the compiler leaves out" \
				" the end of " readable(text) ", whose length is a multiple of 4." \
				" Put it into the format, or make it the last argument."
	}
}

# !7 = !{!"ID:COUNT:SIZE:...:FORMAT"}, with a size for each argument that is stored.
FNR != NR && /^![0-9]+ = !\{!"[0-9]+:[0-9]+:.*%[-+ #0-9.*vhlL]*[FA]/ {
	format = substr($0, index($0, "\"") + 1)
	sub(/"\}$/, "", format)
	if (split(format, fields, ":") - 3 < fields[2] + 0) {
		sub(/^.*:/, "", format)
		gsub(/\\\\/, "\\", format)
		print "printf(" readable(format) ") will print a wrong line: the compiler drops an" \
			" argument for each %F and %A. Use %f and %a."
	}
}
