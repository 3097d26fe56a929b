#!/usr/bin/env bash
# The size of the optimised library.
# shellcheck source=tests/costs/common.sh
source "$(dirname -- "$0")/common.sh"

test_the_stripped_library_has_at_most_256_kb() {
	strip -o stripped "$library"
	expect_between 1 256000 "$(stat -c %s stripped)" bytes
}

run_case "$@"
