#!/usr/bin/env bash
# Builds the core alone, and installs it into the empty folder $1/prefix. The rest goes to CMake.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

rm -rf -- "$1"
cmake -S "$repository" -B "$1/build" -G Ninja -DHSALITE_MINIMAL=ON "${@:2}"
cmake --build "$1/build"
cmake --install "$1/build" --prefix "$1/prefix"
rm -rf -- "$1/build"
