#!/usr/bin/env bash
# The checks of memory, under `hsalite run` and launch.h. The arguments are the launcher, a target,
# and the code object's name.
# shellcheck source=tests/sim/check/findings.sh
source "$(dirname -- "$0")/findings.sh"

launcher=$2
code=$HSALITE_TEST_KERNELS/$3/$4.co
machine=(--gpu "$3")

# run STATUS KERNEL BYTES N [OPTION...]: in two blocks of 64, unless the options say otherwise.
run() {
	check "$1" "$HSALITE_TEST_BIN/hsalite" run --grid 128 --block 64 "${@:5}" "$code" "$2" \
		"out:bytes:$3" out:results:2048 "i32:$4"
}

# launch STATUS KERNEL BUFFER [N]
launch() {
	check "$1" "$launcher" "$code" "${@:2}"
}

# expect_in KERNEL KIND KEY=JSON...
expect_in() {
	expect_finding "kernel=$1" "kind=$2" "file=$here/kernels.hip" \
		"line=$(line_of kernels.hip "$1")" "${@:3}"
}

test_one_byte_beside_a_buffer_is_found() {
	local kernel
	for kernel in store_byte load_byte; do
		run 0 "$kernel" 129 1
		expect_clean
		run 125 "$kernel" 129 2
		expect_in "$kernel" out-of-bounds 'block=[1,0,0]' 'thread=[63,0,0]' buffer.size=129 \
			buffer.offset=129 count=1
		run 125 "$kernel" 129 -1
		expect_in "$kernel" out-of-bounds 'block=[0,0,0]' 'thread=[0,0,0]' buffer.offset=-1
	done
	run 125 load_int 511 0
	expect_in load_int out-of-bounds 'thread=[63,0,0]' buffer.offset=508
	expect_output 'reads 4 bytes, 1 of them past the end'
	run 125 load_uniform 16 4
	expect_in load_uniform out-of-bounds buffer.offset=16 count=128
	run 125 add_atomically 512 1
	expect_in add_atomically out-of-bounds buffer.offset=512
	run 125 sum_vector 2044 0
	expect_in sum_vector out-of-bounds 'block=[1,0,0]' 'thread=[63,0,0]' buffer.offset=2044
	launch 125 store_byte neighbours 4033
	expect_in store_byte out-of-bounds buffer.size=4096 buffer.offset=4096
	launch 125 store_byte neighbours -1
	expect_in store_byte out-of-bounds buffer.size=4096 buffer.offset=-1
}

test_a_line_is_reported_once_with_its_count_and_its_thread() {
	run 125 store_in_a_loop 2048 8
	expect_in store_in_a_loop out-of-bounds count=8
	expect_output '1 finding:' '8 times: global memory out of bounds at '
	run 125 store_in_a_plane 16 16 --grid 12,24 --block 6,8
	expect_in store_in_a_plane out-of-bounds 'block=[1,2,0]' 'thread=[3,5,0]'
	run 125 _ZN6shapes4fillIsEEvPT_Pii 256 1
	expect_finding 'kernel=void shapes::fill<short>(short*, int*, int)' \
		"line=$(line_of kernels.hip fill)"
}

test_freed_memory_and_stray_pointers_are_told_apart() {
	launch 125 load_int freed
	expect_in load_int use-after-free buffer.size=256 count=64 \
		"buffer.allocated.line=$(line_of launcher.c allocate)" \
		"buffer.freed.line=$(line_of launcher.c free)" buffer.freed.by=hsa_memory_free
	expect_output 'the program goes on'
	export HSA_XNACK=0 # gfx90c starts with it on, and its kernels may then use the heap
	launch 125 store_byte heap
	expect_in store_byte host-pointer count=64
	launch 125 store_byte heap 1000000
	expect_in store_byte host-pointer
	launch 125 load_byte null
	expect_in load_byte wild-pointer
	expect_output 'the program goes on'
}

test_lds_and_scratch_have_bounds() {
	run 0 store_in_lds 64 0
	expect_clean
	run 125 store_in_lds 64 1
	expect_in store_in_lds lds-out-of-bounds 'thread=[49,0,0]' count=2
	expect_output 'offset 200 of shared memory, of which the block has 200 bytes'
	run 125 store_in_lds 64 -1
	expect_in store_in_lds lds-out-of-bounds 'thread=[0,0,0]'
	run 0 store_in_scratch 64 31
	expect_clean
	run 125 store_in_scratch 64 100000
	expect_in store_in_scratch scratch-out-of-bounds 'thread=[7,0,0]' count=2
}

test_unwritten_lds_is_found() {
	run 0 load_from_lds 64 64
	expect_clean
	run 125 load_from_lds 64 63
	expect_in load_from_lds lds-uninitialised 'thread=[0,0,0]' count=2
	run 0 count_in_lds 64 1
	expect_clean
	run 125 count_in_lds 64 0
	expect_in count_in_lds lds-uninitialised
	run 125 load_after_another_block 64 1
	expect_in load_after_another_block lds-uninitialised 'block=[1,0,0]' count=64
}

test_unwritten_global_memory_is_found() {
	launch 0 load_int uploaded 256
	expect_clean
	launch 0 add_atomically filled
	expect_clean
	launch 0 load_byte marked
	expect_clean
	launch 125 load_int uploaded 252
	expect_in load_int uninitialised 'thread=[63,0,0]' buffer.offset=252 count=1
	launch 125 add_atomically uploaded 0
	expect_in add_atomically uninitialised count=64
	launch 125 load_int copied
	expect_in load_int uninitialised count=64
	launch 0 load_int fetched 256
	expect_clean
	launch 125 load_int fetched 260
	expect_finding kind=unwritten-result "line=$(line_of launcher.c fetch)" buffer.offset=256
}

test_what_compilers_do_is_no_finding() {
	launch 0 copy_padding fetched 1024
	expect_clean
	run 125 choose_uniformly 12 0
	expect_in choose_uniformly out-of-bounds buffer.offset=12
	# Without optimisation these store the whole value in a variable, which is a use.
	[[ $code != *-O0.co ]] || return 0
	run 0 load_wider_than_used 2044 0
	expect_clean
	run 0 choose_uniformly 12 1
	expect_clean
	run 0 select_what_was_written 64 10
	expect_clean
}

run_case "$@"
