# shellcheck shell=bash disable=SC2034 # the lists are read by setup.sh and its callers
#
# Every package that the project uses. A line holds a Debian package and then a command, from
# setup.sh, that succeeds where the package or its equal is there already, on any distribution.
# <llvm> stands for the version of LLVM in use. Of a package with | between several names, the first
# that apt has is taken; if the last name is empty, we can do without.

# To build hsalite and to compile a kernel.
demo_packages=(
	'gcc               has_program cc'
	'libc6-dev         has_header stdio.h'
	'cmake             has_cmake 3.25'
	'ninja-build       has_program ninja'
	'pkg-config        has_program pkg-config'
	'libelf-dev        has_library libelf'
	'libdrm-dev        has_library libdrm_amdgpu'
	'libdw-dev         has_library libdw'
	'libedit-dev       has_library libedit'
	'zlib1g-dev        has_library zlib'
	'libzstd-dev       has_library libzstd'
	'clang-<llvm>      has_kernel_tool clang'
	'lld-<llvm>        has_kernel_tool linker'
	'rocm-device-libs|rocm-device-libs-<llvm>|rocm-device-libs-17  has_kernel_tool device-libs'
)

test_packages=(
	'libcmocka-dev     has_library cmocka'
	'llvm-<llvm>       has_llvm_tool llvm-mc'
	'clang-15|         has_program clang-15'
	'lld-15|           has_program ld.lld-15'
	'git               has_program git'
	'clang-tools-<llvm>  has_llvm_tool clang-offload-bundler'
	'bsdutils          has_program script'
	'jq                has_program jq'
	'python3           has_program python3'
	'python3-numpy     has_numpy'
	'man-db            has_program lexgrog'
	'bash-completion   has_library bash-completion'
)

lint_packages=(
	'python3-numpy     test -d /usr/lib/python3/dist-packages/numpy'
	'clang-format-19   has_program clang-format-19'
	'clang-tidy-19     has_program clang-tidy-19'
	'shellcheck        has_program shellcheck'
	'flake8            has_program flake8'
	'mypy              has_program mypy'
	'opencl-c-headers  has_header CL/cl.h'
)

# For the sanitizers, and for libFuzzer.
sanitizer_packages=(
	'clang-19            has_program clang-19'
	'libclang-rt-19-dev  has_clang_runtime tsan'
)

aarch64_packages=(
	'gcc-12-aarch64-linux-gnu  has_program aarch64-linux-gnu-gcc-12'
	'libc6-dev-arm64-cross     test -e /usr/aarch64-linux-gnu/include/stdio.h'
)

# To make and enter the roots of `test --apps`. Each file of tests/apps names what goes into them.
app_packages=(
	'python3                 has_program python3'
	'mmdebstrap              has_program mmdebstrap'
	'debian-archive-keyring  test -e /usr/share/keyrings/debian-archive-keyring.gpg'
	'util-linux              has_program unshare'
	'mount                   has_program mount'
)

# The peers are AMD's runtime and its clients, which `test --all` and `test --full` run beside ours.
# They also take an LLVM that knows gfx950.
peer_packages=(
	'csmith                 has_program csmith'
	'libcsmith-dev          has_header csmith/safe_abbrev.h'
	'g++                    has_program c++'
	'rocminfo               has_program rocminfo'
	'kmod                   has_program lsmod'
	'gdb                    has_program gdb'
	'hipcc                  has_program hipcc'
	'libamdhip64-dev        has_header hip/hip_version.h'
	'clang-tools-19         has_program clang-linker-wrapper-19'
	'clang-22               has_program clang-22'
	'lld-22                 has_program ld.lld-22'
	'llvm-22                has_program llvm-mc-22'
	'gcc-12-offload-amdgcn  has_program x86_64-linux-gnu-accel-amdgcn-amdhsa-gcc-12'
)

# Installing these would remove any other version of libomp, so they are unpacked beside the peers.
peer_unpacked_packages=(
	libomp-19-dev
	libomp5-19
)

peer_conda_packages=(
	rocr-runtime=6.3.3
	rocm-device-libs=6.4.3
	hip-runtime-amd=6.3.3
)
