# shellcheck shell=bash disable=SC2016 # the mocks' scripts are expanded when they run
#
# A machine for the scripts to run on: a PATH of mock programs, which write their command lines to
# ./log and install nothing.
# shellcheck source=tests/shell.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../shell.sh"

# A Debian machine with every package, on which we are root.
mock_machine() {
	local line words
	export LOG=$PWD/log HSALITE_BUILD_DIR=$PWD/build XDG_CACHE_HOME=$PWD/cache
	export HSALITE_DEVICE_LIBS=$PWD/bitcode ROCM_PATH=$PWD
	unset HSALITE_CLANG
	mkdir -p bitcode build/bin
	touch log bitcode/ockl.bc
	provide_programs bash cat cp dirname env nproc readlink realpath sort timeout

	# shellcheck source=scripts/packages.sh
	source "$repository/scripts/packages.sh"
	for line in "${demo_packages[@]}" "${test_packages[@]}"; do
		read -ra words <<<"$line"
		[[ ${words[1]} != has_program ]] || mock "${words[2]}" true
	done
	mock clang-19 'echo "clang version 19.1.7"'
	mock ld.lld-19 'echo "LLD 19.1.7"'
	mock llvm-mc true
	mock clang-offload-bundler true
	offer clang-15 lld-15 clang-19 rocm-device-libs
	mock id 'echo 0'
	mock_logged cmake 'echo "cmake version 3.25.1"'
	mock_logged ctest
	mock_logged sudo '"$@"'
	mock_logged apt-get '[ "$1" != install ] || cp removed/* path/'
	mock_logged hsalite-cc
	mock_logged hsalite-sim
	mock_logged hsalite '[ "$1" != info ] || cat info.json'
	mv path/hsalite* build/bin
}

# Of the packages whose names differ between distributions, apt has these.
offer() {
	mock apt-cache "case ' $* ' in *\" \$3 \"*) echo Filename: ;; esac"
}

mock_logged() {
	mock "$1" "echo $1 \"\$*\" >>\"\$LOG\"; ${2:-}"
}

# Takes programs away, until apt-get installs them.
remove() {
	mkdir -p removed
	mv "${@/#/path/}" removed
}

# What starts the script, such as the simulator.
launcher=()

# run STATUS SCRIPT [ARG...]: leaves the script's output and then the log in $output.
run() {
	: >log
	expect_status "$1" "${launcher[@]}" env "PATH=$PWD/path" "$repository/scripts/$2" "${@:3}"
	output+=$'\n'$(<log)$'\n'
}
