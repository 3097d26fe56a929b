#!/usr/bin/env bash
# HIP programs, on hsalite and as the control on AMD's runtime.
# shellcheck source=tests/hsa/clients/client.sh
source "$(dirname -- "$0")/client.sh"

hip6_library=$(realpath "$peers/lib/libamdhip64.so.6")
sums='288 of 288 sums are right'

# features_work RUNTIME TARGET [SIMULATOR_OPTION...]
features_work() {
	machine=(--gpu "$2" --gpu "$2" "${@:3}")
	"on_$1" 0 "$programs/hip6-features"
	expect_output $'lane 0 says hello and 0.25\nlane 1 says hello and 1.25\n' 'every feature works'
	expect_no_output hsalite:
	expect_mapped hip6-features libamdhip64 "$hip6_library"
	expect_dispatch "$2" 1024 128
}

# a_false_assertion_aborts RUNTIME: on the machine that features_work has set up. No wave can be read
# on gfx110x or under Linux 6.1.
a_false_assertion_aborts() {
	"on_$1" 134 "$programs/hip6-features" assert
	expect_output "insist_on_42(int): Device-side assertion \`value == 42' failed" \
		HSA_STATUS_ERROR_EXCEPTION
	[[ $1 != rocr ]] || return 0
	if [[ ${machine[*]} == *@(gfx110|--linux 6.1)* ]]; then
		expect_output "a wave trapped" "was running kernel insist_on_42"
	else
		expect_output "a wave trapped" "in kernel insist_on_42, group"
	fi
}

works_on_both_runtimes() {
	local runtime
	for runtime in rocr hsalite; do
		features_work "$runtime" "$1"
		a_false_assertion_aborts "$runtime"
	done
}

test_hip_6_works_on_gfx906() {
	works_on_both_runtimes gfx906
}

test_hip_6_works_on_gfx1100() {
	works_on_both_runtimes gfx1100
}

test_hip_6_works_on_gfx1102() {
	works_on_both_runtimes gfx1102
}

test_hip_6_gets_no_finding_from_the_simulators_checks() {
	features_work hsalite gfx1102 --check
}

# --chaos would also shuffle waves, and HIP 6.3.3's kernel that sets up the device heap lacks a
# barrier.
test_hip_6_works_under_variations_on_a_small_bar_and_on_linux_6_1() {
	local name variations=()
	for name in early-fetch late-index reorder write-back eintr wakeups junk; do
		variations+=(--vary "$name")
	done
	features_work hsalite gfx906 "${variations[@]}" --linux 6.1
	a_false_assertion_aborts hsalite
	features_work hsalite gfx1102 "${variations[@]}" --small-bar
	a_false_assertion_aborts hsalite
}

test_hip_5_adds_and_prints_on_gfx906() {
	local runtime
	machine=(--gpu gfx906)
	for runtime in debians_rocr hsalite; do
		"on_$runtime" 0 "$programs/hip5-hello"
		expect_equal "$output" $'hello from lane 0\nhello from lane 1\n'"$sums"
		expect_mapped hip5-hello libamdhip64 "$(system_library libamdhip64.so.5)"
		expect_dispatch gfx906 288 96
	done
}

# Without PCIe atomics

test_hip_drops_a_printf_kernel_silently_on_rocr() {
	machine=(--machine rx7600xt-x2-no-atomics)
	on_rocr 0 "$programs/hip6-hello"
	expect_equal "$output" "$sums"
	expect_dispatch gfx1102 288 96
}

test_a_program_whose_kernel_would_be_dropped_is_ended() {
	machine=(--machine rx7600xt-x2-no-atomics)
	simulate 1 "$HSALITE_TEST_BIN/hsalite" exec -- "$programs/hip6-hello"
	expect_output 'ending the program' 'HIP will not run greet,' -mprintf-kind=buffered
	expect_no_output "$sums"
}

test_it_is_ended_without_the_command_too() {
	machine=(--machine rx7600xt-x2-no-atomics)
	local preload=$preload:$hsalite_filter
	simulate 1 "$programs/hip6-hello"
	expect_output 'ending the program' 'HIP will not run greet,' HSALITE_STRICT=0
}

test_a_program_that_never_uses_such_a_kernel_runs() {
	machine=(--machine rx7600xt-x2-no-atomics)
	on_hsalite 0 "$programs/hip6-spare"
	expect_equal "$output" 'the answer is 42'
	on_hsalite 0 "$programs/plug-in-host" "$programs/hip6-spare.so" never
	expect_equal "$output" 'the answer is 42'

	environment=(HSALITE_STRICT=1)
	simulate 1 "$HSALITE_TEST_BIN/hsalite" exec -- "$programs/hip6-spare"
	expect_output 'HIP will not run spare,'
}

test_every_use_of_such_a_kernel_ends_the_program() {
	local way command=("$HSALITE_TEST_BIN/hsalite" exec --)
	machine=(--machine rx7600xt-x2-no-atomics)
	for way in first later by-name captured node; do
		simulate 1 "${command[@]}" "$programs/hip6-spare" "$way"
		expect_output 'ending the program' 'HIP will not run spare,'
		[[ $way == first ]] || expect_output 'the answer is 42'
	done
	simulate 1 "${command[@]}" "$programs/plug-in-host" "$programs/hip6-spare.so" later
	expect_output 'the answer is 42' 'HIP will not run spare,'
}

test_a_hip_that_may_have_other_launch_functions_is_ended_at_the_load() {
	machine=(--machine rx7600xt-x2-no-atomics)
	local preload=$preload:$programs/libamdhip64-newer.so
	simulate 1 "$HSALITE_TEST_BIN/hsalite" exec -- "$programs/hip6-spare"
	expect_output 'ending the program' 'HIP will not run spare,'
}

# As on a machine where only another GPU lacks them.
test_the_guard_lets_a_gpu_with_atomics_run_it() {
	machine=(--gpu gfx1102)
	local preload=$preload:${hsalite_filter%/*}/libhsalite-guard.so
	on_hsalite 0 "$programs/hip6-spare" captured
	expect_equal "$output" $'the answer is 42\nthe spare kernel runs'
}

test_one_warning_names_the_dropped_kernel_and_the_plain_one_runs() {
	machine=(--machine rx7600xt-x2-no-atomics)
	environment=(HSALITE_STRICT=0)
	on_hsalite 0 "$programs/hip6-hello"
	expect_output "$sums" 'hsalite: on GPU 0 (gfx1102, 0000:03:00.0), HIP will not run greet,' \
		'PCIe atomics' -mprintf-kind=buffered HSALITE_HOSTCALL_WARNING=0
	expect_no_output add_vectors 'hello from'
	expect_equal "$(grep -c hsalite: <<<"$output")" 1
	expect_dispatch gfx1102 288 96
}

test_the_warning_can_be_turned_off() {
	machine=(--machine rx7600xt-x2-no-atomics)
	environment=(HSALITE_HOSTCALL_WARNING=0)
	on_hsalite 0 "$programs/hip6-hello"
	expect_equal "$output" "$sums"
}

test_strict_fails_the_run_only_without_atomics() {
	local command=("$HSALITE_TEST_BIN/hsalite" exec --strict -- "$programs/hip6-hello")
	machine=(--machine rx7600xt-x2-no-atomics)
	simulate 1 "${command[@]}"
	expect_output 'HIP will not run greet,'
	expect_no_output "$sums"
	expect_runtime hip6-hello "$hsalite_filter" "$hsalite_library"

	machine=(--gpu gfx1102)
	simulate 0 "${command[@]}"
	expect_equal "$output" $'hello from lane 0\nhello from lane 1\n'"$sums"
}

# The warning's advice.
test_buffered_printf_needs_no_atomics() {
	local runtime
	machine=(--machine rx7600xt-x2-no-atomics)
	for runtime in rocr hsalite; do
		"on_$runtime" 0 "$programs/hip6-buffered"
		expect_equal "$(sort <<<"$output")" "$sums"$'\nhello from lane 0\nhello from lane 1'
	done
}

# HIP together with launch.h

twice=$HSALITE_TEST_KERNELS/gfx1102/clients-twice.co

test_launch_h_works_on_hips_memory() {
	on_hsalite 0 "$programs/together-rocr-first" "$twice"
	expect_equal "$output" 'HIP reads 0, 2, ..., 190'
	expect_dispatch gfx1102 96 96
}

# HIP's imports bind to the first library that has them. ROCr is mapped, but never started.
test_linking_hsalite_is_enough_to_have_one_runtime() {
	simulate 0 "$programs/together" "$twice"
	expect_equal "$output" 'HIP reads 0, 2, ..., 190'
	expect_runtime together "$hsalite_library" "$rocr_library"
	expect_dispatch gfx1102 96 96
}

test_init_points_to_hsalite_exec_where_rocr_holds_the_gpu() {
	simulate 0 "$programs/together-rocr-first" "$twice"
	expect_output 'cannot open the GPU' "most likely AMD's, already holds it" \
		'hsalite exec -- PROGRAM' 'HIP reads 0, 1, ..., 95'
	expect_runtime together-rocr-first "$hsalite_library" "$rocr_library"
}

run_case "$@"
