#!/usr/bin/env bash
# A refusal names the public function, and the argument as the header has it.
# shellcheck disable=SC2016 # the backquotes are the message's
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

check=(python3 "$repository/tests/project/structure/check_refusals.py" "$repository/include")

test_every_check_speaks_the_users_words() {
	"${check[@]}" "$repository"/runtime/*/*.c
}

# check_one FUNCTION CHECK
check_one() {
	printf 'hsa_status_t %s(int result)\n{\n\t%s;\n}\n' "$1" "$2" >source.c
	expect_status 1 "${check[@]}" source.c
}

test_private_words_are_found() {
	check_one start_copy 'REQUIRE_INIT()'
	expect_output 'would name start_copy'
	check_one hsa_queue_create 'REQUIRE_POINTER(result)'
	expect_output 'would name `result`'
	check_one hsa_queue_create 'REQUIRE(size > 63, "size", "be at least QUEUE_MIN_PACKETS")'
	expect_output 'private macro'
}

run_case "$@"
