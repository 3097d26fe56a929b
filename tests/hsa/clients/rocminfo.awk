# Turns rocminfo's output into the rows of a real machine's listing: agent, section, field, value.
BEGIN {
	OFS = "\t"
	agent = 0
	section = "system"
}

function row(where, field, value) {
	if (++seen[agent, where, field] > 1)
		field = field " (" seen[agent, where, field] ")"
	print agent, where, field, value
}

{ gsub(/\033\[[0-9;]*m|^ +| +$/, "") }

/^Agent [0-9]+$/ { agent = $2; section = "agent"; next }
/^(Pool|ISA) [0-9]+$/ { section = tolower($0); next }
/^(Pool|ISA) Info:$/ { next }
/^Cache Info:$| per Dimension:$/ { group = substr($0, 1, length($0) - 1); next }
/^([xyz]|L[0-9]:) / { name = $1; sub(/:/, "", name); sub(/^[^ ]+ +/, ""); row(section "/" group, name, $0); next }
/^[=*]*$|^HSA (System Attributes|Agents)$|^\*\*\* Done \*\*\*$/ { next }

# Any other line is kept too, so that it shows as a difference.
{
	name = $0
	sub(/:.*/, "", name)
	sub(/^[^:]*:* */, "")
	row(section, name, $0)
}
