#!/usr/bin/env bash
# logged.sh COMMAND...: runs a command under hsalite-sim --log, with its standard error in the file
# $HSALITE_TEST_LOG for it to read. Then shows the lines that are not the log's.
set -euo pipefail

HSALITE_TEST_LOG=$(mktemp -t hsalite-log.XXXXXX)
export HSALITE_TEST_LOG
trap 'rm -f -- "$HSALITE_TEST_LOG"' EXIT

status=0
"$@" 2>>"$HSALITE_TEST_LOG" || status=$?
sed '/^sim: /d' -- "$HSALITE_TEST_LOG" >&2
exit "$status"
