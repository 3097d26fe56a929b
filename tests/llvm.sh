# shellcheck shell=bash
#
# Puts the tools of the LLVM that hsalite-cc uses on PATH, under names without a version.
if [[ -z ${HSALITE_TEST_LLVM-} ]]; then
	HSALITE_TEST_LLVM=$("$(dirname -- "${BASH_SOURCE[0]}")/../scripts/llvm-folder")
fi
PATH=$HSALITE_TEST_LLVM:$PATH

llvm_version() {
	local version
	version=$(clang -dumpversion)
	echo "${version%%.*}"
}
