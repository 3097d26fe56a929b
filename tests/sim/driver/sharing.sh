#!/usr/bin/env bash
# dmabufs, GEM handles and sync objects, within a process and between two.
# shellcheck source=tests/sim/driver/simulator.sh
source "$(dirname -- "$0")/simulator.sh"

export TSAN_OPTIONS=${TSAN_OPTIONS:-}:die_after_fork=0 # the second process starts threads
two=(--gpu gfx1102 --gpu gfx1102)

test_memory_lives_while_a_handle_or_a_mapping_does() {
	works virtual_memory "${two[@]}"
	works virtual_memory "${two[@]}" --linux 7.3 --chaos 1
	works mapping_from_before_the_export
}

test_two_mappings_of_one_buffer_share_the_cache() {
	works two_mappings_share_the_cache --vary write-back
}

test_a_peer_without_a_link_gets_the_buffer_in_system_memory() {
	works peer_without_a_link "${two[@]}" --small-bar
}

test_the_cpu_cannot_reach_a_buffer_through_an_importing_gpu() {
	works mmap_through_the_importing_gpu "${two[@]}"
	ulimit -c 0
	expect_status 135 "$sim" --log "${two[@]}" -- "$client" mmap_through_the_importing_gpu wrong
	expect_output 'will end in SIGBUS'
}

test_a_dmabuf_can_be_measured_mapped_and_described() {
	works dmabuf_as_a_file
	works dmabuf_info "${two[@]}"
}

test_gem_calls_and_timelines_refuse_what_linux_refuses() {
	works gem_refusals
	works timelines
}

test_libdrm_creates_exports_imports_and_maps_on_every_kernel() {
	local version
	for version in 6.1 6.12 7.3; do
		works through_libdrm --linux $version
	done
}

test_a_dmabuf_passes_through_a_socket_and_through_exec() {
	works shared_by_a_socket
	works shared_by_exec
}

test_a_dmabuf_passes_by_pidfd() {
	local status=0
	"$sim" -- "$client" shared_by_pidfd || status=$?
	exit $status
}

test_memory_outlives_its_exporters_handle_and_its_exporter() {
	works importer_keeps_the_memory
	works exporter_has_gone
}

test_barriers_and_polls_see_another_processs_signals() {
	works signals_across_processes
}

test_kernels_that_wait_for_each_other_make_progress_on_one_thread() {
	works kernels_of_two_processes_spin --threads 1
	works kernels_of_two_gpus_spin "${two[@]}" --threads 1
}

run_case "$@"
