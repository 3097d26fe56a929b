/* Virtual memory: reservations, handles and mappings, and the work that uses them. */
#include <unistd.h>

#include "hsa/sharing/sharing.h"

#define CHUNK (2 * MIB)

static void a_reservation_is_aligned_and_is_freed_only_whole(void **state)
{
	void *start;

	(void)state;
	assert_true(system_has(HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED));
	assert_success(hsa_amd_vmem_address_reserve_align(&start, CHUNK, 0, 64 * MIB, 0));
	assert_int_equal((uintptr_t)start % (64 * MIB), 0);
	assert_error(hsa_amd_vmem_address_free((char *)start + PAGE, CHUNK), INVALID_ALLOCATION);
	assert_error(hsa_amd_vmem_address_free(start, PAGE), INVALID_ARGUMENT);
	assert_success(hsa_amd_vmem_address_free(start, CHUNK));
	assert_error(hsa_amd_vmem_address_free(start, CHUNK), INVALID_ALLOCATION);
}

static void a_hint_is_followed_only_to_free_addresses(void **state)
{
	/* Linux fills a gap from its top, so what other threads map meanwhile misses the hint. */
	const size_t room = 1024 * MIB;
	char *first = reserve(room), *hint = first + CHUNK;
	void *second;

	(void)state;
	assert_success(hsa_amd_vmem_address_reserve(&second, CHUNK, (uintptr_t)hint, 0));
	assert_not_in_range((uintptr_t)second, (uintptr_t)first, (uintptr_t)first + room - 1);
	assert_success(hsa_amd_vmem_address_free(second, CHUNK));
	assert_success(hsa_amd_vmem_address_free(first, room));
	assert_success(hsa_amd_vmem_address_reserve(&second, CHUNK, (uintptr_t)hint, 0));
	assert_ptr_equal(second, hint);
	assert_success(hsa_amd_vmem_address_free(second, CHUNK));
}

static void a_hint_that_no_gpu_can_map_is_ignored(void **state)
{
	struct gpu *gpu = *state;
	void *start;

	assert_success(hsa_amd_vmem_address_reserve(&start, PAGE, PAGE, 0));
	map_new(start, PAGE, gpu->vram);
	grant(start, PAGE, gpu->agent);
	unmap_and_free(start, PAGE);
}

/*
 * As llama.cpp does it: 32 GiB of addresses, and each handle released before access is set.
 * ROCr 6.3 reserves no more than the host would let it fill.
 */
static void memory_lasts_until_it_is_released_and_unmapped(void **state)
{
	struct gpu *gpu = *state;
	const size_t room = (on_rocr() ? 256 : 32768) * MIB, size = 64 * MIB;
	char *start = reserve(room);
	size_t before = free_vram(gpu);

	map_new(start, size, gpu->vram);
	grant(start, size, gpu->agent);
	assert_in_range(before - free_vram(gpu), size, size + size / 4);
	put_pattern(start + size - BYTES, BYTES, 1);
	assert_kernel_sees(gpu, start + size - BYTES, 1);
	assert_error(hsa_amd_vmem_address_free(start, room), RESOURCE_FREE);
	assert_success(hsa_amd_vmem_unmap(start, size));
	assert_success(hsa_amd_vmem_address_free(start, room));
	assert_true(free_vram(gpu) > before - size / 2);
}

static void contents_follow_a_handle_to_another_address(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle = create_handle(gpu->vram, CHUNK);
	char *first = reserve(CHUNK), *second = reserve(CHUNK);

	assert_success(hsa_amd_vmem_map(first, CHUNK, 0, handle, 0));
	grant(first, CHUNK, gpu->agent);
	put_pattern(first, BYTES, 2);
	assert_kernel_sees(gpu, first, 2);
	assert_success(hsa_amd_vmem_unmap(first, CHUNK));

	/* Other memory takes the first address, for which a GPU may have a translation cached. */
	map_new(first, CHUNK, gpu->vram);
	grant(first, CHUNK, gpu->agent);
	put_pattern(first, BYTES, 3);
	assert_success(hsa_amd_vmem_map(second, CHUNK, 0, handle, 0));
	grant(second, CHUNK, gpu->agent);
	assert_kernel_sees(gpu, first, 3);
	assert_kernel_sees(gpu, second, 2);
	unmap_and_free(first, CHUNK);
	unmap_and_free(second, CHUNK);
	assert_success(hsa_amd_vmem_handle_release(handle));
}

static void a_handle_that_is_mapped_twice_outlasts_either_mapping(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle = create_handle(gpu->vram, CHUNK);
	char *first = reserve(CHUNK), *second = reserve(CHUNK);

	assert_success(hsa_amd_vmem_map(first, CHUNK, 0, handle, 0));
	assert_success(hsa_amd_vmem_map(second, CHUNK, 0, handle, 0));
	assert_success(hsa_amd_vmem_handle_release(handle));
	grant(first, CHUNK, gpu->agent);
	assert_int_equal(access_of(second, gpu->agent), HSA_ACCESS_PERMISSION_NONE);
	grant(second, CHUNK, gpu->agent);
	put_pattern(first, BYTES, 4);
	assert_kernel_sees(gpu, second, 4);
	unmap_and_free(first, CHUNK);
	step_in_place(gpu, second);
	assert_stepped_pattern(second, 4);
	unmap_and_free(second, CHUNK);
}

static void a_mapping_shows_the_part_of_its_handle_at_its_offset(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr ignores the offset.");

	hsa_amd_vmem_alloc_handle_t handle = create_handle(gpu->vram, 4 * PAGE);
	char *whole = reserve(4 * PAGE), *part = reserve(2 * PAGE);

	assert_error(hsa_amd_vmem_map(part, 2 * PAGE, 3 * PAGE, handle, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_map(part, PAGE, -PAGE, handle, 0), INVALID_ARGUMENT);
	assert_success(hsa_amd_vmem_map(part, 2 * PAGE, 2 * PAGE, handle, 0));
	assert_success(hsa_amd_vmem_map(whole, 4 * PAGE, 0, handle, 0));
	grant(whole, 4 * PAGE, gpu->agent);
	grant(part, 2 * PAGE, gpu->agent);
	put_pattern(whole + 3 * PAGE, BYTES, 5);
	assert_kernel_sees(gpu, part + PAGE, 5);
	unmap_and_free(whole, 4 * PAGE);
	unmap_and_free(part, 2 * PAGE);
	assert_success(hsa_amd_vmem_handle_release(handle));
}

static void work_across_a_seam(struct gpu *gpu, hsa_amd_memory_pool_t second_pool)
{
	char *start = reserve(2 * CHUNK), *across = start + CHUNK - BYTES / 2;
	struct place there = { across, gpu->agent };
	struct place from = noise_on_host(gpu, BYTES), to = noise_on_host(gpu, BYTES);
	uint32_t filled[WORDS];

	map_new(start, CHUNK, gpu->vram);
	map_new(start + CHUNK, CHUNK, second_pool);
	grant(start, 2 * CHUNK, gpu->agent);
	wait_for(start_copy(gpu, there, from, BYTES, NO_SIGNAL), 0);
	step_in_place(gpu, across);
	wait_for(start_copy(gpu, to, there, BYTES, NO_SIGNAL), 0);
	assert_stepped(to.bytes, from.bytes, WORDS);
	if (!on_rocr()) { /* it refuses to fill more than one mapping */
		memset(filled, 0x5a, BYTES);
		assert_success(hsa_amd_memory_fill(across, filled[0], WORDS));
		assert_kernel_reads(gpu, across, filled, WORDS);
		put_pattern(across, BYTES, 6);
		assert_kernel_sees(gpu, across, 6);
		assert_pattern(across, BYTES, 6);
	}
	unmap_pair_and_free(start, CHUNK);
}

static void kernels_copies_and_fills_cross_adjacent_mappings(void **state)
{
	struct gpu *gpu = *state;

	work_across_a_seam(gpu, gpu->vram);
}

static void they_cross_from_vram_into_host_memory_too(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 makes virtual memory of VRAM only.");
	work_across_a_seam(gpu, gpu->host_fine);
}

static void mappings_stay_in_one_reservation_and_apart(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle = create_handle(gpu->vram, 2 * CHUNK);
	char *start = reserve(4 * CHUNK);

	assert_error(hsa_amd_vmem_map(start + 3 * CHUNK, 2 * CHUNK, 0, handle, 0),
		     INVALID_ARGUMENT);
	assert_success(hsa_amd_vmem_map(start + CHUNK, 2 * CHUNK, 0, handle, 0));
	for (size_t i = 0; i < 3; i++)
		assert_error(hsa_amd_vmem_map(start + i * CHUNK, 2 * CHUNK, 0, handle, 0),
			     INVALID_ARGUMENT);
	assert_success(hsa_amd_vmem_unmap(start + CHUNK, 2 * CHUNK));
	assert_success(hsa_amd_vmem_handle_release(handle));
	assert_error(hsa_amd_vmem_map(start, 2 * CHUNK, 0, handle, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_handle_release(handle), INVALID_ALLOCATION);
	assert_success(hsa_amd_vmem_address_free(start, 4 * CHUNK));
}

static void a_run_with_a_gap_or_a_cut_is_refused_and_left_alone(void **state)
{
	struct gpu *gpu = *state;
	char *start = reserve(3 * CHUNK), *last = start + 2 * CHUNK;
	const hsa_access_permission_t rights = HSA_ACCESS_PERMISSION_RW;

	map_new(start, CHUNK, gpu->vram);
	map_new(last, CHUNK, gpu->vram);
	assert_error(set_access(start, 3 * CHUNK, gpu->agent, rights), INVALID_ALLOCATION);
	assert_error(set_access(start + PAGE, PAGE, gpu->agent, rights), INVALID_ALLOCATION);
	assert_error(set_access(last, 2 * CHUNK, gpu->agent, rights), INVALID_ARGUMENT);
	assert_specified_error(hsa_amd_vmem_unmap(start, 3 * CHUNK), INVALID_ALLOCATION,
			       INVALID_ARGUMENT);
	assert_specified_error(hsa_amd_vmem_unmap(start, PAGE), INVALID_ALLOCATION,
			       INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_unmap(start + PAGE, CHUNK - PAGE), INVALID_ALLOCATION);
	assert_int_equal(access_of(start, gpu->agent), HSA_ACCESS_PERMISSION_NONE);
	assert_success(hsa_amd_vmem_unmap(start, CHUNK));
	assert_success(hsa_amd_vmem_unmap(last, CHUNK));
	assert_success(hsa_amd_vmem_address_free(start, 3 * CHUNK));
}

static void a_retained_handle_needs_one_more_release(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle = create_handle(gpu->vram, CHUNK), retained;
	char *start = reserve(CHUNK);
	hsa_amd_memory_pool_t pool;
	hsa_amd_memory_type_t type;

	assert_error(hsa_amd_vmem_retain_alloc_handle(&retained, start), INVALID_ALLOCATION);
	assert_success(hsa_amd_vmem_map(start, CHUNK, 0, handle, 0));
	assert_success(hsa_amd_vmem_retain_alloc_handle(&retained, start));
	assert_int_equal(retained.handle, handle.handle);
	unmap_and_free(start, CHUNK);
	assert_success(hsa_amd_vmem_handle_release(handle));
	assert_success(hsa_amd_vmem_get_alloc_properties_from_handle(handle, &pool, &type));
	assert_int_equal(pool.handle, gpu->vram.handle);
	assert_int_equal(type, MEMORY_TYPE_PINNED);
	assert_success(hsa_amd_vmem_handle_release(handle));
	assert_error(hsa_amd_vmem_get_alloc_properties_from_handle(handle, &pool, &type),
		     INVALID_ALLOCATION);
}

static void pointer_info_tells_mappings_from_reservations(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 has neither type of pointer.");

	char *start = reserve(2 * CHUNK), *host = reserve_host_memory(CHUNK);

	map_new(start, CHUNK, gpu->vram);
	assert_int_equal(info_of(start + PAGE).type, HSA_EXT_POINTER_TYPE_HSA_VMEM);
	assert_int_equal(info_of(start).agentOwner.handle, gpu->agent.handle);
	assert_int_equal(info_of(start).sizeInBytes, CHUNK);
	assert_int_equal(info_of(start + CHUNK).type, HSA_EXT_POINTER_TYPE_RESERVED_ADDR);
	assert_true(info_of(start + CHUNK).registered);
	assert_int_equal(info_of(host).type, HSA_EXT_POINTER_TYPE_RESERVED_ADDR);
	assert_false(info_of(host).registered);
	assert_false(can_access(gpu->agent, start));
	grant(start, CHUNK, gpu->agent);
	assert_true(can_access(gpu->agent, start));
	assert_error(hsa_amd_memory_pool_free(start), INVALID_ALLOCATION);
	assert_success(hsa_amd_vmem_unmap(start, CHUNK));
	assert_int_equal(info_of(start).type, HSA_EXT_POINTER_TYPE_RESERVED_ADDR);
	assert_success(hsa_amd_vmem_address_free(start, 2 * CHUNK));
	assert_success(hsa_amd_vmem_address_free(host, CHUNK));
	assert_int_equal(info_of(start).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static char *import_and_map(struct gpu *gpu, int fd)
{
	hsa_amd_vmem_alloc_handle_t handle;
	char *start = reserve(CHUNK);

	assert_success(hsa_amd_vmem_import_shareable_handle(fd, &handle));
	assert_success(hsa_amd_vmem_map(start, CHUNK, 0, handle, 0));
	assert_success(hsa_amd_vmem_handle_release(handle));
	grant(start, CHUNK, gpu->agent);
	return start;
}

static void two_imports_of_one_buffer_end_separately(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle;
	int fd;

	handle = create_handle(gpu->vram, CHUNK);
	assert_success(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0));
	assert_success(hsa_amd_vmem_handle_release(handle));

	char *first = import_and_map(gpu, fd), *second = import_and_map(gpu, fd);

	assert_int_equal(close(fd), 0);
	put_pattern(first, BYTES, 7);
	unmap_and_free(first, CHUNK);
	assert_kernel_sees(gpu, second, 7);
	unmap_and_free(second, CHUNK);
}

static void an_import_has_no_pool_and_is_not_exported_again(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle, import;
	hsa_amd_memory_pool_t pool;
	hsa_amd_memory_type_t type;
	int fd, again;

	skip_on_rocr("ROCr 6.3 does not tell imports apart.");
	handle = create_handle(gpu->vram, CHUNK);
	assert_success(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0));
	assert_success(hsa_amd_vmem_import_shareable_handle(fd, &import));
	assert_success(hsa_amd_vmem_get_alloc_properties_from_handle(import, &pool, &type));
	assert_int_equal(pool.handle, 0);
	assert_error(hsa_amd_vmem_export_shareable_handle(&again, import, 0),
		     INCOMPATIBLE_ARGUMENTS);
	assert_success(hsa_amd_vmem_handle_release(import));
	assert_success(hsa_amd_vmem_handle_release(handle));
	assert_int_equal(close(fd), 0);
}

ROLE(exports_a_handle)
{
	hsa_amd_vmem_alloc_handle_t handle = create_handle(gpu->vram, CHUNK);
	char *start = reserve(CHUNK);
	int fd;

	assert_success(hsa_amd_vmem_map(start, CHUNK, 0, handle, 0));
	grant(start, CHUNK, gpu->agent);
	put_pattern(start, BYTES, 8);
	assert_success(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0));
	send_descriptor(test, fd);
	meet(test);
	assert_stepped_pattern(start, 8);
	put_pattern(start, BYTES, 9);
	unmap_and_free(start, CHUNK);
	assert_success(hsa_amd_vmem_handle_release(handle));
}

static void a_handle_crosses_processes_and_outlasts_its_maker(void **state)
{
	struct gpu *gpu = *state;
	struct partner maker = partner_start("exports_a_handle", NULL);
	int fd = receive_descriptor(maker);
	char *start = import_and_map(gpu, fd);

	step_in_place(gpu, start);
	meet(maker);
	partner_finish(maker);
	assert_int_equal(close(fd), 0);
	assert_kernel_sees(gpu, start, 9);
	unmap_and_free(start, CHUNK);
}

static void bad_arguments_are_refused(void **state)
{
	const struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle = { 0x1234 };
	const hsa_amd_memory_type_t type = MEMORY_TYPE_NONE;
	hsa_access_permission_t rights;
	char *start = reserve(CHUNK);
	void *other;
	int fd;

	assert_error(hsa_amd_vmem_address_reserve(&other, 0, 0, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_address_free(start, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_handle_create(gpu->vram, 0, type, 0, &handle), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_handle_create(gpu->vram, PAGE + 1, type, 0, &handle),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_handle_create(gpu->vram, PAGE, 2, 0, &handle), INVALID_ARGUMENT);
	assert_error(
		hsa_amd_vmem_handle_create((hsa_amd_memory_pool_t){ 0 }, PAGE, type, 0, &handle),
		INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0), INVALID_ALLOCATION);
	assert_error(hsa_amd_vmem_get_access(start, &rights, gpu->agent), INVALID_ALLOCATION);
	assert_error(hsa_amd_vmem_unmap(start, 0), INVALID_ARGUMENT);
	map_new(start, CHUNK, gpu->vram);
	assert_error(set_access(start, CHUNK, NO_AGENT, HSA_ACCESS_PERMISSION_RW), INVALID_AGENT);
	assert_error(hsa_amd_vmem_set_access(start, CHUNK, NULL, 1), INVALID_ARGUMENT);
	unmap_and_free(start, CHUNK);
}

static void extreme_arguments_are_refused(void **state)
{
	const struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle;
	void *other;

	skip_on_rocr("ROCr does not check these.");

	char *start = reserve(CHUNK);

	assert_error(hsa_amd_vmem_address_reserve(NULL, PAGE, 0, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_address_reserve_align(&other, PAGE, 0, 3 * PAGE, 0),
		     INVALID_ARGUMENT);
	if (!under_sanitizer()) /* which ends a program whose mmap has such a size */
		assert_error(hsa_amd_vmem_address_reserve(&other, SIZE_MAX, 0, 0),
			     OUT_OF_RESOURCES);
	assert_error(hsa_amd_vmem_handle_create(gpu->vram, -PAGE, MEMORY_TYPE_NONE, 0, &handle),
		     INVALID_ALLOCATION);
	assert_error(hsa_amd_vmem_import_shareable_handle(-1, &handle), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_import_shareable_handle(STDERR_FILENO, &handle),
		     INVALID_ARGUMENT);
	handle = create_handle(gpu->vram, CHUNK);
	assert_error(hsa_amd_vmem_map(start + 1, PAGE, 0, handle, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_map(start, -PAGE, 0, handle, 0), INVALID_ARGUMENT);
	assert_success(hsa_amd_vmem_map(start, CHUNK, 0, handle, 0));
	assert_success(hsa_amd_vmem_handle_release(handle));
	assert_error(hsa_amd_vmem_handle_release(handle), INVALID_ALLOCATION);
	assert_error(set_access(start, CHUNK, gpu->agent, 4), INVALID_ARGUMENT);
	assert_error(set_access(start, SIZE_MAX, gpu->agent, HSA_ACCESS_PERMISSION_RW),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_vmem_unmap(start, SIZE_MAX), INVALID_ALLOCATION);
	unmap_and_free(start, CHUNK);
}

int test_virtual(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reservation_is_aligned_and_is_freed_only_whole),
		cmocka_unit_test(a_hint_is_followed_only_to_free_addresses),
		cmocka_unit_test(a_hint_that_no_gpu_can_map_is_ignored),
		cmocka_unit_test(memory_lasts_until_it_is_released_and_unmapped),
		cmocka_unit_test(contents_follow_a_handle_to_another_address),
		cmocka_unit_test(a_handle_that_is_mapped_twice_outlasts_either_mapping),
		cmocka_unit_test(a_mapping_shows_the_part_of_its_handle_at_its_offset),
		cmocka_unit_test(kernels_copies_and_fills_cross_adjacent_mappings),
		cmocka_unit_test(they_cross_from_vram_into_host_memory_too),
		cmocka_unit_test(mappings_stay_in_one_reservation_and_apart),
		cmocka_unit_test(a_run_with_a_gap_or_a_cut_is_refused_and_left_alone),
		cmocka_unit_test(a_retained_handle_needs_one_more_release),
		cmocka_unit_test(pointer_info_tells_mappings_from_reservations),
		cmocka_unit_test(two_imports_of_one_buffer_end_separately),
		cmocka_unit_test(an_import_has_no_pool_and_is_not_exported_again),
		cmocka_unit_test(a_handle_crosses_processes_and_outlasts_its_maker),
		cmocka_unit_test(bad_arguments_are_refused),
		cmocka_unit_test(extreme_arguments_are_refused),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
