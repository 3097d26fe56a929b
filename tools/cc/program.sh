# shellcheck shell=bash disable=SC2034,SC2154 # hsalite-cc sources this, and shares its variables
#
# hsalite-cc --program: builds a whole HIP program with an installed HIP, and links it to hsalite.
#
# clang is called directly. conda-forge's runtime comes without hipcc, and each hipcc adds
# options of its own.

readonly FALLBACK_GPU=gfx906 # every HIP knows it
readonly HOW_TO_GET_HIP="Install Debian's hipcc and libamdhip64-dev, or ROCm, or conda-forge's\
 hip-runtime-amd and rocm-device-libs; or name its prefix with --hip."

# Sets prefixes to the places where a HIP may be, the user's choice first.
list_prefixes() {
	local hipcc prefix
	prefixes=()
	hipcc=$(command -v hipcc) && hipcc=$(readlink -f -- "$hipcc")
	for prefix in "$hip" "${HIP_PATH-}" "${ROCM_PATH-}" "${CONDA_PREFIX-}" "${hipcc%/bin/*}" \
		/opt/rocm /usr; do
		[[ ! -d $prefix ]] || prefixes+=("$(readlink -f -- "$prefix")")
	done
}

# Prints the path of the HIP runtime that is below a prefix.
hip_library_in() {
	local file
	for file in "$1"/{lib,lib64,lib/*-linux-gnu}/libamdhip64.so; do
		[[ ! -f $file ]] || { readlink -f -- "$file" && return; }
	done
	return 1
}

# HIP has a table of processors by name, and finds no device for one that is not in it.
hip_knows() {
	LC_ALL=C grep -qaF -- "${2%%:*}" "$1"
}

# take_hip_for GPU...: sets hip and hip_library to the first HIP that knows any of these GPUs, and
# gpus to those that it knows.
take_hip_for() {
	local prefix library candidate
	for prefix in "${prefixes[@]}"; do
		if library=$(hip_library_in "$prefix"); then
			gpus=()
			hip_library=${hip_library:-$library}
			for candidate; do
				! hip_knows "$library" "$candidate" || gpus+=("$candidate")
			done
			if ((${#gpus[@]})); then
				hip=$prefix hip_library=$library
				return
			fi
		fi
		[[ -z $hip ]] || break
	done
	return 1
}

refuse_gpu() {
	fail "the HIP runtime $hip_library does not know $1." \
		"Install a newer one, such as conda-forge's hip-runtime-amd with rocm-device-libs, and" \
		"name its prefix with --hip. Or give both hsalite-cc and hsalite-sim --gpu $FALLBACK_GPU."
}

find_hip() {
	local wanted=("${named_gpus[@]}") candidate
	hip_library=
	[[ -z $hip ]] || hip_library_in "$hip" >/dev/null ||
		fail "found no HIP (lib/libamdhip64.so) in $hip. $HOW_TO_GET_HIP"
	list_prefixes
	((${#wanted[@]})) || wanted=("${present_gpus[@]}")
	if ! take_hip_for "${wanted[@]:-$DEFAULT_GPU}"; then
		[[ -n $hip_library ]] || fail "found no HIP, which --program needs. $HOW_TO_GET_HIP"
		((${#wanted[@]} == 0)) || refuse_gpu "${wanted[*]}"
		take_hip_for $FALLBACK_GPU || refuse_gpu "$DEFAULT_GPU"
		say "this HIP does not know $DEFAULT_GPU, so the program is for $FALLBACK_GPU." \
			"Run it with hsalite-sim --gpu $FALLBACK_GPU."
	fi
	for candidate in "${named_gpus[@]}"; do
		hip_knows "$hip_library" "$candidate" || refuse_gpu "$candidate"
	done
}

# conda-forge packs the runtime by itself, and the headers of an older HIP work with it.
find_hip_headers() {
	for hip_headers in "$hip" "${prefixes[@]}"; do
		[[ ! -f $hip_headers/include/hip/hip_version.h ]] || return 0
	done
	fail "found no HIP headers (include/hip) in $hip or elsewhere." \
		"Install Debian's libamdhip64-dev."
}

# clang 15 finds no version in Debian's layout, and then no HIP.
version_of_headers() {
	sed -nE 's/^#define HIP_VERSION_(MAJOR|MINOR|PATCH) +([0-9]+).*/\2/p' \
		"$hip_headers/include/hip/hip_version.h" | paste -sd .
}

find_program_device_libs() {
	local candidate
	if [[ -z $device_libs && (-d $hip/amdgcn/bitcode || -d $hip/lib/amdgcn/bitcode) ]]; then
		device_libs=$hip
	fi
	find_device_libs
	for candidate in "${gpus[@]%%:*}"; do
		[[ -f $device_libs/oclc_isa_version_${candidate#gfx}.bc ]] ||
			fail "the device library in $device_libs does not know $candidate. Install the" \
				"rocm-device-libs that goes with the HIP in $hip, or name it with --device-libs."
	done
}

# A HIP's own compiler suits its headers and can read its device library.
find_program_clang() {
	local own=("$hip"{/llvm,/lib/llvm}/bin/clang) bundler
	[[ $hip == /usr ]] || own+=("$hip/bin/clang")
	[[ ! $device_libs =~ /clang/([0-9]+)/ ]] || own+=("clang-${BASH_REMATCH[1]}")
	[[ -n $clang ]] || clang=$(first_of_version 15 "${own[@]}") || true
	# Later compilers give a kernel that prints a hidden_default_queue, on which this HIP crashes.
	if [[ -z $clang && $hip_library == *.so.5.2.* ]]; then
		clang=$(first_of_version 15 clang-15) ||
			fail "found no clang-15, which HIP 5.2 needs. Install Debian's hipcc."
	fi
	find_clang
	find_linker
	clang_folder=$(readlink -f -- "$(command -v -- "$clang")")
	clang_folder=${clang_folder%/*}
	bundler=$("$clang" -B "$clang_folder" -print-prog-name=clang-offload-bundler)
	have "$bundler" ||
		fail "found no clang-offload-bundler to go with $clang." \
			"Install Debian's clang-tools-$clang_major."
}

find_program_tools() {
	find_hip
	find_hip_headers
	find_program_device_libs
	# What the compilers of HIP 5 write by default.
	if [[ -z $named_version && $hip_library == *.so.5* ]]; then
		version=4
	fi
	find_program_clang
	gpu=${gpus[*]}
}

# Sets inputs to the files, each after its language. As for hipcc, a .cpp may have kernels.
list_inputs() {
	local file kind
	inputs=()
	for file in "${sources[@]}"; do
		case $file in
		*.hip | *.cu | *.cpp | *.cc | *.cxx) kind=hip ;;
		*.cl) misused "$file is OpenCL C, which is no part of a HIP program: leave out --program" ;;
		*.c) kind=c ;;
		*) kind=none ;;
		esac
		inputs+=(-x "${language:-$kind}" "$file")
	done
}

# Sets link_runtime. The program names our libhsa-runtime64.so.1 itself, so that the dynamic linker
# has a library of that name before HIP asks for it. RPATH, unlike RUNPATH, also comes before
# LD_LIBRARY_PATH, which often leads to AMD's.
prepare_runtime() {
	local ours=${support%/share/hsalite/cc}/lib/hsalite folder option
	[[ -f $ours/libhsa-runtime64.so.1 ]] ||
		fail "cannot find $ours/libhsa-runtime64.so.1. Build or install all of hsalite."
	local options=(--disable-new-dtags --allow-shlib-undefined --push-state --no-as-needed
		"$ours/libhsa-runtime64.so.1" "$hip_library" --pop-state)
	for folder in "$ours" "${hip_library%/*}"; do
		[[ $folder != *[:\$]* ]] ||
			fail "a program cannot find libraries in $folder, as the name has a : or a \$. Move it."
		# The system's own folder would hide every library of LD_LIBRARY_PATH.
		[[ $hip == /usr && $folder != "$ours" ]] || options+=(-rpath "$folder")
	done
	link_runtime=(--hip-link -no-hip-rt -pthread "-L${hip_library%/*}")
	for option in "${options[@]}" "${linker_options[@]}"; do
		link_runtime+=(-Xlinker "$option")
	done
}

build_program() {
	local options=(--driver-mode=g++ -B "$clang_folder" -O2 -Qunused-arguments
		"--rocm-path=$hip_headers" "--hip-version=$(version_of_headers)"
		"--rocm-device-lib-path=$device_libs" "-mcode-object-version=$version"
		"${gpus[@]/#/--offload-arch=}")
	[[ $stop_early != -S ]] ||
		misused "-S is for a kernel alone: \`hsalite inspect --disassemble\` shows a program's code"
	! $asks_for_wave64 || options+=(-mwavefrontsize64)
	# Later compilers would otherwise follow HIP_PATH.
	((clang_major == 15)) || options+=("--hip-path=$hip_headers")
	[[ $hip_headers == "$hip" ]] || options+=(-include "$support/old_fence.h")
	# As in compile(). -Xarch_device does not take -Xclang, and -Wp reaches the same place.
	((clang_major != 21)) || options+=(-Xarch_device '-Wp,-target-feature,-real-true16')
	list_inputs
	# Later compilers have this default. With a file in C, the option is an error.
	[[ $clang_major != 15 || " ${inputs[*]}" == *" -x c "* ]] || options+=(-std=gnu++17)
	link_runtime=(-c)
	[[ -n $stop_early ]] || prepare_runtime
	run "$clang" "${options[@]}" "${inputs[@]}" "${clang_options[@]}" "${link_runtime[@]}" -o "$output"
}
