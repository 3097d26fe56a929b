#!/usr/bin/env bash
# Each check of scripts/lint fails on a file that deserves it, and passes once that is mended.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

lint() {
	cp "$repository"/.clang-{format,tidy} .
	HSALITE_BUILD_DIR=$HSALITE_TEST_BIN/.. expect_status "$1" "$repository/scripts/lint" .
}

test_wrong_format_fails() {
	echo 'int  value;' >file.h
	lint 1
	expect_output 'failed: format;'
	echo 'int value;' >file.h
	lint 0
}

test_finding_of_clang_tidy_fails() {
	printf 'int main(void)\n{\n\tint *p = 0;\n\treturn *p;\n}\n' >file.c
	lint 1
	expect_output NullDereference 'failed: client programs;'
}

test_finding_of_shellcheck_fails_in_a_script_with_no_suffix() {
	printf '#!/bin/sh\ncd %s\n' "\$1" >script
	lint 1
	expect_output SC2086 'failed: shell scripts;'
}

test_python_with_an_unused_import_or_a_missing_type_fails() {
	printf 'import os\n\n\ndef twice(n):\n    return 2 * n\n' >file.py
	lint 1
	expect_output F401 no-untyped-def 'failed: Python style; Python types;'
}

run_case "$@"
