#!/usr/bin/env bash
# link_map.sh CASE PROGRAM: the host's gdb follows code objects as a GPU debugger would.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# fields KIND: the rest of each line that begins with that word.
fields() {
	sed -n "s/^$1 //p" <<<"$output"
}

# bytes_at URI
bytes_at() {
	if [[ $1 =~ ^memory://([0-9]+)# ]]; then
		expect_equal "${BASH_REMATCH[1]}" "$(fields process)"
		cat memory.co
		return
	fi
	[[ $1 =~ ^file://([A-Za-z0-9/_.~%-]+)(#offset=([0-9]+)\&size=([0-9]+))?$ ]] ||
		failed "$1 is no URI of a code object"
	dd if="$(printf %b "${BASH_REMATCH[1]//%/\\x}")" iflag=skip_bytes,count_bytes status=none \
		skip="${BASH_REMATCH[3]:-0}" ${BASH_REMATCH[4]:+count=${BASH_REMATCH[4]}}
}

test_gdb_follows_each_code_object() {
	local object=$HSALITE_TEST_KERNELS/$HSALITE_TEST_TARGET/debug-waves.co
	local file=$'a b#c?d%41&\xc3\xa9.co' entries descriptors in_file delta uri
	# AMD's prefix has builds of its own of the libraries that gdb and LLVM use.
	local libraries=$LD_LIBRARY_PATH
	unset LD_LIBRARY_PATH
	cp "$object" "$file"
	{ head -c 1000 /dev/zero && cat "$object" && echo more; } >container

	expect_status 0 gdb -batch -nx -readnever -ex "set environment LD_LIBRARY_PATH $libraries" \
		-x "$repository/tests/hsalite/debug-api/link_map.gdb" --args "$1" "$file" container 1000
	expect_equal "$(fields version)" 10
	# RT_ADD or RT_DELETE, each followed by RT_CONSISTENT.
	expect_equal "$(fields state | tr -d '\n')" 1010101020202020

	# Each list in turn, with its entries numbered as they came. A 1 says that l_prev is right.
	expect_equal "$(awk '/^state 0/ { printf "|" }
		/^entry/ { if (!($0 in id)) id[$0] = n++; printf "%s", $3 == 1 ? id[$0] : "?" }' \
		<<<"$output")" '|0|01|012|0123|023|02|2|'

	mapfile -t entries < <(fields entry | awk '!seen[$0]++')
	mapfile -t descriptors < <(fields descriptor)
	in_file=0x$(llvm-nm "$object" | awk '$3 == "spin.kd" { print $1 }')
	local endings=('/a%20b%23c%3Fd%2541%26%C3%A9.co' '/container#offset=1000&size=*'
		'/debug-loads#offset=*' 'memory://*')
	for i in "${!endings[@]}"; do
		read -r delta _ uri <<<"${entries[i]}"
		[[ $uri == *${endings[i]} ]] || failed "$uri does not match ${endings[i]}"
		bytes_at "$uri" | cmp - "$object"
		expect_equal $((delta + in_file)) $((descriptors[i]))
	done
}

run_case "$@"
