# Reads clang's text dump of a C syntax tree, and writes one line of C++ for each HSA declaration in
# it. check.sh defines the macros, which print all that the ABI fixes about the declaration.

# The declared name is the last word before the quoted type.
function declared_name(    head, words, count) {
	head = $0
	sub(/ '.*/, "", head)
	count = split(head, words, " ")
	return words[count]
}

function is_hsa(name) {
	return name ~ /^(hsa|HSA|amd|AMD)/
}

/^[|`]-/ { record = "" }

/^[|`]-RecordDecl.* definition$/ && is_hsa($(NF - 1)) { record = $(NF - 1) }

# The members of an anonymous union are listed once more, as indirect fields of the outer record.
/^[| ] [|`]-(Indirect)?FieldDecl/ && record != "" && !/implicit '/ {
	print "FIELD(" record ", " declared_name() ")"
}

/^[|`]-TypedefDecl/ && is_hsa(declared_name()) { print "TYPE(" declared_name() ")" }

/^[|`]-FunctionDecl/ && is_hsa(declared_name()) { print "FUNCTION(" declared_name() ")" }

/-EnumConstantDecl/ && is_hsa(declared_name()) { print "CONSTANT(" declared_name() ")" }

# Macros that stand for a number, from clang -dM.
/^#define [A-Za-z_0-9]+ [0-9]+$/ && is_hsa($2) { print "CONSTANT(" $2 ")" }
