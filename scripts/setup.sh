# shellcheck shell=bash
#
# What demo, test and lint share: finding and installing packages, and driving CMake.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m -- "${HSALITE_BUILD_DIR:-$root/build}")
peers=$(realpath -m -- "${HSALITE_PEERS:-${XDG_CACHE_HOME:-${HOME:-$build}/.cache}/hsalite/peers}")
# shellcheck disable=SC2034 # read by scripts/test and tests/apps/in-root
roots=$(realpath -m -- "${HSALITE_ROOTS:-${XDG_CACHE_HOME:-${HOME:-$build}/.cache}/hsalite/roots}")
jobs=$(nproc)

# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

say() {
	printf '==> %s\n' "$*"
}

fail() {
	printf '%s: %s\n' "$0" "$*" >&2
	exit 1
}

# Shows the calling script's usage: as the answer to --help, or as a complaint about $1.
show_usage() {
	if [[ $1 == -h || $1 == --help ]]; then
		usage
		exit
	fi
	printf '%s: unknown argument %q\n' "$0" "$1" >&2
	usage >&2
	exit 2
}

has_program() {
	command -v "$1"
}

has_header() {
	cc -E -include "$1" - </dev/null
}

has_library() {
	pkg-config --exists "$1"
}

has_kernel_tool() {
	"$root/tools/hsalite-cc" --which "$1"
}

has_llvm_tool() {
	[[ -x $("$root/scripts/llvm-folder")/$1 ]]
}

has_numpy() {
	"$root/scripts/with-numpy" -c ''
}

has_clang_runtime() {
	[[ -e $(clang-19 "-print-file-name=libclang_rt.$1-$(uname -m).a") ]]
}

has_cmake() {
	[[ $(cmake --version) =~ [0-9.]+ ]] && printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort -CV
}

apt_has() {
	[[ $(apt-cache show --no-all-versions "$1" 2>/dev/null) == *Filename:* ]]
}

# That of the clang which is there, or else the oldest that will do and that apt has.
llvm_version() {
	local clang version
	if clang=$(has_kernel_tool clang 2>/dev/null) &&
		[[ $("$clang" --version) =~ clang\ version\ ([0-9]+) ]]; then
		echo "${BASH_REMATCH[1]}"
		return
	fi
	for version in {19..30} 19; do
		! apt_has "clang-$version" || break
	done
	echo "$version"
}

# choose_package NAME|NAME...: where apt has none, the first name is the one to ask for.
choose_package() {
	local name names
	[[ $1 != *'<llvm>'* ]] || set -- "${1//<llvm>/$(llvm_version)}"
	IFS='|' read -ra names <<<"$1"
	for name in "${names[@]}"; do
		if [[ $1 == "$name" ]] || apt_has "$name"; then
			echo "$name"
			return
		fi
	done
	[[ $1 == *'|' ]] || echo "${names[0]}"
}

# Prints the package of each line of packages.sh whose command fails.
missing_packages() {
	local line words
	for line; do
		read -ra words <<<"$line"
		"${words[@]:1}" &>/dev/null || choose_package "${words[0]}"
	done
}

install_packages() {
	local missing as_root=()
	mapfile -t missing < <(missing_packages "$@")
	((${#missing[@]})) || return 0

	has_program apt-get >/dev/null ||
		fail "install your distribution's equals of these Debian packages, then run this again:" \
			"${missing[*]}"
	if (($(id -u) != 0)); then
		has_program sudo >/dev/null ||
			fail "packages are missing, and there is no sudo. As root, run:" \
				"apt-get install ${missing[*]}"
		as_root=(sudo)
	fi

	# One unreachable package source fails the update, though the others may be all that we need.
	"${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the lists at hand"
	# Only now does a fresh machine know which versions its distribution has.
	mapfile -t missing < <(missing_packages "$@")
	say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -y --no-install-recommends "${missing[@]}" ||
		fail "apt-get could not install these; install them or their equals, then run this" \
			"again: ${missing[*]}"

	mapfile -t missing < <(missing_packages "$@")
	((${#missing[@]} == 0)) ||
		fail "installed, but too old or not to be found (see docs/building.md): ${missing[*]}"
}

install_peers() {
	local package missing=() action=create
	for package in "${peer_conda_packages[@]}"; do
		local records=("$peers/conda-meta/${package/=/-}"-*.json)
		[[ -e ${records[0]} ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	has_program micromamba >/dev/null ||
		fail "--all and --full need micromamba, to install ${missing[*]} from conda-forge." \
			"Put it on PATH, or run plain scripts/test, which needs Debian's packages alone."
	[[ ! -d $peers/conda-meta ]] || action=install
	say "Installing from conda-forge into $peers: ${missing[*]}"
	micromamba "$action" --yes --quiet --prefix "$peers" --override-channels --channel conda-forge \
		"${peer_conda_packages[@]}" || fail "micromamba could not install ${missing[*]}"
}

# Each package's file stays in $peers/debian, as the record that it has been unpacked there.
unpack_peers() {
	local package archives folder=$peers/debian
	mkdir -p "$folder"
	for package in "${peer_unpacked_packages[@]}"; do
		archives=("$folder/$package"_*.deb)
		[[ ! -e ${archives[0]} ]] || continue
		say "Unpacking from Debian into $folder: $package"
		(cd "$folder" && apt-get download -qq "$package" && dpkg -x "$package"_*.deb .) && continue
		rm -f "$folder/$package"_*.deb
		fail "could not fetch and unpack $package. Run apt-get update as root, then this again."
	done
}

# configure CMAKE_OPTION...: a build folder that the user made keeps its generator.
configure() {
	local generator=(-G Ninja)
	[[ ! -f $build/CMakeCache.txt ]] || generator=()
	cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@"
}

# build_project TARGET...: one file's error does not hide another's.
build_project() {
	local keep_going=(-k)
	[[ ! -f $build/build.ninja ]] || keep_going+=(0)
	say "Building in $build"
	cmake --build "$build" --parallel "$jobs" --target "$@" -- "${keep_going[@]}"
}

# This is the first contact with a real driver, so it has a time limit.
gpu_report() {
	timeout --foreground --verbose --signal=KILL 60 "$build/bin/hsalite" info --json
}

# Prints the target of the GPU that the built hsalite would use, or fails with hsalite's reason.
usable_gpu() {
	local report
	report=$(gpu_report) || return
	[[ $report =~ gfx[0-9a-f]+ ]] && echo "${BASH_REMATCH[0]}"
}
