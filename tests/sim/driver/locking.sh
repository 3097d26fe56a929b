#!/usr/bin/env bash
# What a runtime needs in order to lock host memory. See locking.c.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

# faults SCENARIO TEXT [OPTION...]: only the wrong twin does.
faults() {
	works "$1" "${@:3}"
	expect_status 1 "$sim" "${@:3}" -- "$client" "$1" wrong
	expect_output "memory fault, $2"
}

test_a_gpu_has_no_more_rights_in_an_svm_range_than_the_program() {
	faults read_only_page_in_a_range read-only
	faults protection_changed_later 'not present'
}

test_overlapping_ranges_add_up_for_each_gpu() {
	faults overlapping_ranges 'not present, on GPU 1' --gpu=gfx1102{,}
}

test_a_range_ends_with_its_mapping() {
	faults range_unmapped_and_mapped_again 'not present'
}

test_a_range_without_a_coherent_flag_is_cached() {
	works signal_in_a_range
	expect_status 125 "$sim" -- "$client" signal_in_a_range wrong
	expect_output 'rule 13'
}

test_svm_refuses_what_linux_refuses() {
	works refusals_of_svm
}

test_with_xnack_every_gpu_has_access_from_the_start() {
	works xnack_gives_access_by_default --gpu gfx90a
}

test_user_memory_must_be_writable_throughout() {
	works refusals_of_user_memory
}

test_taking_access_away_unmaps_only_in_linux_7_3() {
	faults access_taken_away 'not present, on GPU 1' --gpu=gfx1102{,} --linux 7.3
	expect_status 0 "$sim" --gpu=gfx1102{,} -- "$client" access_taken_away wrong
}

test_a_kernel_without_svm_says_so_and_refuses_it() {
	works svm_assumed --no-svm
	expect_status 1 "$sim" --no-svm -- "$client" svm_assumed wrong
	expect_output 'SVM: Operation not permitted'
}

test_the_log_counts_the_evictions_by_fork() {
	works fork_over_locked_pages --log
	expect_output 'evictions by fork: 0 (0 bytes)'
	expect_status 0 "$sim" --log -- "$client" fork_over_locked_pages wrong
	expect_output 'evictions by fork: 2 (12288 bytes)' '8192 bytes of user memory at' \
		'4096 bytes of an SVM range at'
}

test_numa_balancing_evicts_user_memory_without_a_policy() {
	expect_status 0 "$sim" --log -- "$client" user_memory_without_a_policy wrong
	if [[ $output == *'cannot read the NUMA policy'* ]]; then
		echo 'Skipped: this host allows no NUMA policy.'
		exit 77
	fi
	expect_output 'eviction by NUMA balancing: 4096 bytes'
	works user_memory_without_a_policy --log
	expect_no_output NUMA
}

test_a_retried_fault_makes_an_svm_range_of_one_block() {
	works retry_takes_one_block --gpu gfx942
}

test_an_svm_query_skips_gaps_and_tells_the_kinds_of_access_apart() {
	works query_over_several_ranges --gpu gfx942
}

test_svm_ranges_count_as_resident_memory_only_without_xnack() {
	works ranges_count_as_resident_without_xnack --gpu gfx942
}

run_case "$@"
