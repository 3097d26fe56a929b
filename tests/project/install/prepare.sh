#!/usr/bin/env bash
# Builds a copy of the source once, and leaves in the folder $1 only what a user would be given:
# an installed prefix that was moved afterwards, the packages, and a git repository.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

rm -rf -- "$1"
mkdir -p -- "$1/source"
cd -- "$1"
tar -C "$repository" --anchored --exclude=./.git --exclude='./build*' \
	--exclude-tag-all=CMakeCache.txt -c . | tar -C source -x

git init --quiet --bare --initial-branch=main origin.git
git --git-dir=origin.git --work-tree=source add --all
GIT_CONFIG_GLOBAL=/dev/null git --git-dir=origin.git --work-tree=source \
	-c user.name=test -c user.email=test@localhost commit --quiet --message='The source'

# Optimising takes most of a build's time, and changes nothing that is tested here.
cmake -S source -B build -G Ninja '-DCMAKE_C_FLAGS_RELEASE=-O0 -DNDEBUG'
cmake --build build
cmake --install build --prefix "$PWD/first-prefix"
cpack --config build/CPackConfig.cmake -B packages

rm -rf source build packages/_CPack_Packages
mv first-prefix prefix
