#!/usr/bin/env bash
# Input beyond the command's limits, which must be refused with little memory and in little time.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

readonly MIB=$((1 << 20)) GIB=$((1 << 30))

# capped MIB COMMAND...: with that much address space. Time on the CPU does not depend on the load.
capped() (
	ulimit -v $(($1 * 1024)) -t 10
	"${@:2}"
)

# bomb CLAIMED ACTUAL: a compressed bundle of zeros. Its zstd frame (RFC 8878) has blocks that each
# repeat one byte for 128 KiB.
bomb() {
	local blocks=$(($2 >> 17))
	printf 'CCOB\3\0\1\0'
	little_endian 8 $((32 + 6 + 4 * blocks))
	little_endian 8 "$1"
	printf 'hashhash\x28\xb5\x2f\xfd\0\x38'
	seq 2 $blocks | xargs printf '\2\0\20\0%.0s'
	printf '\3\0\20\0'
}

# expect_capped_refusal FILE TEXT...
expect_capped_refusal() {
	expect_refusal 1 capped 64 hsalite inspect "$1"
	expect_output "$@"
}

test_a_file_of_more_than_64_gib_is_not_read() {
	cp "$bundles/library.so" huge.so
	truncate -s $((64 * GIB + 1)) huge.so
	expect_capped_refusal huge.so "more than 64 GiB" "file of GPU code"
	truncate -s $GIB huge.so
	expect_capped_refusal huge.so "no memory for 1 GiB" "ulimit -v"
}

# A mapped file takes addresses, so here the cap is on the memory for data.
test_a_huge_library_opens_with_little_memory_and_a_huge_code_object_does_not() {
	cp "$bundles/library.so" "$kernels/tools-hello.co" .
	truncate -s $((4 * GIB + 1)) library.so tools-hello.co
	ulimit -d $((64 * 1024)) -t 10
	expect_status 0 hsalite inspect library.so
	expect_output "kernel second"
	expect_refusal 1 hsalite inspect tools-hello.co
	expect_output "limit of 4 GiB"
}

test_an_endless_stream_is_cut_off() {
	expect_refusal 1 capped 1100 hsalite inspect /dev/zero
	expect_output /dev/zero "more than 1 GiB" "limit for a pipe or a device"
}

# The listing is several times what a pipe holds, so the command is in the midst of it.
test_a_file_that_is_cut_short_meanwhile_is_named() {
	printf 'kernel void k%d() {}\n' {1..600} >many.cl
	hsalite-cc --gpu gfx1102 -nogpulib many.cl -o shrinking.co
	mkfifo listing
	{ read -r _ && truncate -s 0 shrinking.co && cat; } <listing >/dev/null &
	expect_status 1 sh -c 'exec hsalite inspect shrinking.co --descriptor >listing'
	expect_output shrinking.co "cut short"
}

test_a_buffer_larger_than_the_vram_is_not_read() {
	truncate -s $((1024 * GIB)) huge.bin
	expect_refusal 1 simulated run "$kernels/tools-hello.co" quiet in:huge.bin
	expect_output huge.bin "more than 15.98 GiB" VRAM
}

test_a_decompression_bomb_is_refused_unopened() {
	bomb $MIB $MIB >small # shows that the frames are sound
	expect_capped_refusal small "does not begin like one"

	bomb $((17 * GIB)) $((17 * GIB)) >huge
	expect_capped_refusal huge "more than 16 GiB"
	bomb -1 $MIB >boundless
	expect_capped_refusal boundless "more than 16 GiB"
	bomb $GIB $GIB >dense
	expect_capped_refusal dense "would grow to 1 GiB" "over 1000 times"
}

test_a_bomb_gains_nothing_by_understating_its_size() {
	bomb $MIB $((17 * GIB)) >liar
	expect_capped_refusal liar "truncated or damaged"
}

# Under the cap, even the first could not be opened.
test_bundles_are_added_up_before_any_is_opened() {
	bomb $((200 * MIB)) $((200 * MIB)) >one
	expect_capped_refusal one "no memory to decompress 200 MiB" "ulimit -v"
	cat one <(head -c 100 /dev/zero) one >two
	expect_capped_refusal two "would grow to 400 MiB"
}

test_entries_that_share_their_bytes_are_refused() {
	local id=hipv4-amdgcn-amd-amdhsa--gfx1102 count=2000 size i
	size=$(wc -c <"$kernels/tools-hello.co")
	{ little_endian 8 $((32 + count * (24 + ${#id}))) && little_endian 8 "$size" &&
		little_endian 8 ${#id} && printf %s $id; } >entry
	{
		printf __CLANG_OFFLOAD_BUNDLE__
		little_endian 8 $count
		for ((i = 0; i < count; i++)); do echo entry; done | xargs cat
		cat "$kernels/tools-hello.co"
	} >shared
	expect_capped_refusal shared overlap
}

run_case "$@"
