/* Who may touch virtual memory. A fault costs a process its GPU, so each is a partner's. */
#include <stdio.h>
#include <unistd.h>

#include "hsa/sharing/sharing.h"

#define SIZE (2 * MIB)

static char *map_vram(const struct gpu *gpu)
{
	char *start = reserve(SIZE);

	map_new(start, SIZE, gpu->vram);
	return start;
}

static hsa_amd_event_t fault;

static hsa_status_t record_fault(const hsa_amd_event_t *event, void *heard)
{
	fault = *event;
	hsa_signal_store_screlease(*(hsa_signal_t *)heard, 1);
	return HSA_STATUS_SUCCESS;
}

/* Ends the process, since ROCr never returns from destroying a queue that has faulted. */
static void end_with_fault(struct gpu *gpu, void *out, const void *in, const void *page)
{
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, load_step(gpu), out, in, 1);
	hsa_signal_t heard = gpu_signal(gpu, 0);

	assert_success(hsa_amd_register_system_event_handler(record_fault, &heard));
	packet.completion_signal = gpu_signal(gpu, 1);
	submit(gpu->queue, &packet);
	wait_for(heard, 1);
	assert_int_equal(fault.event_type, HSA_AMD_GPU_MEMORY_FAULT_EVENT);
	assert_int_equal(fault.memory_fault.virtual_address, (uintptr_t)page);
	assert_int_equal(hsa_signal_load_scacquire(packet.completion_signal), 1);
	fflush(NULL);
	_exit(EXIT_SUCCESS);
}

ROLE(reads_without_a_grant)
{
	char *start = map_vram(gpu);

	meet(test);
	end_with_fault(gpu, noise_words(gpu, 1), start, start);
}

ROLE(writes_what_is_read_only)
{
	char *start = map_vram(gpu);

	grant(start, SIZE, gpu->agent);
	put_pattern(start, BYTES, 1);
	assert_success(set_access(start, SIZE, gpu->agent, HSA_ACCESS_PERMISSION_RO));
	assert_int_equal(access_of(start + PAGE, gpu->agent), HSA_ACCESS_PERMISSION_RO);
	assert_kernel_sees(gpu, start, 1);
	meet(test);
	end_with_fault(gpu, start, noise_words(gpu, 1), start);
}

ROLE(reads_after_losing_access)
{
	char *start = map_vram(gpu);

	grant(start, SIZE, gpu->agent);
	step_in_place(gpu, start);
	assert_success(set_access(start, SIZE, gpu->agent, HSA_ACCESS_PERMISSION_NONE));
	meet(test);
	end_with_fault(gpu, noise_words(gpu, 1), start, start);
}

ROLE(reads_after_unmapping)
{
	char *start = map_vram(gpu);

	grant(start, SIZE, gpu->agent);
	step_in_place(gpu, start);
	assert_success(hsa_amd_vmem_unmap(start, SIZE));
	meet(test);
	end_with_fault(gpu, noise_words(gpu, 1), start, start);
}

static void a_kernel_faults_where_it_has_no_right(void **state)
{
	static const char *const roles[] = { "reads_without_a_grant", "reads_after_unmapping",
					     "reads_after_losing_access",
					     "writes_what_is_read_only" };

	(void)state;
	/* Under ROCr 6.3 the last two do not fault. */
	for (size_t i = 0; i < (on_rocr() ? 2 : COUNT_OF(roles)); i++) {
		struct partner partner = partner_start(roles[i], NULL);

		meet(partner);
		partner_finish(partner);
	}
}

/* A system call answers with an error where the program itself would get a signal. */
static hsa_access_permission_t rights_of_cpu(char *byte)
{
	int ends[2];

	assert_int_equal(pipe(ends), 0);

	bool is_readable = write(ends[1], byte, 1) == 1;
	bool is_writable = is_readable && read(ends[0], byte, 1) == 1;

	close(ends[0]);
	close(ends[1]);
	if (!is_readable)
		return HSA_ACCESS_PERMISSION_NONE;
	return is_writable ? HSA_ACCESS_PERMISSION_RW : HSA_ACCESS_PERMISSION_RO;
}

static void the_cpu_has_the_rights_that_it_is_given(void **state)
{
	static const hsa_access_permission_t steps[] = { HSA_ACCESS_PERMISSION_RO,
							 HSA_ACCESS_PERMISSION_NONE,
							 HSA_ACCESS_PERMISSION_RW };
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 leaves a reservation open to the CPU.");

	char *start = reserve(SIZE);

	map_new(start, SIZE, gpu->host_fine);
	grant(start, SIZE, gpu->agent);
	assert_int_equal(rights_of_cpu(start), HSA_ACCESS_PERMISSION_NONE);
	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		assert_success(set_access(start, SIZE, gpu->cpu, steps[i]));
		assert_int_equal(rights_of_cpu(start + SIZE - 1), steps[i]);
		assert_int_equal(access_of(start, gpu->cpu), steps[i]);
		assert_int_equal(access_of(start, gpu->agent), HSA_ACCESS_PERMISSION_RW);
	}
	fill_with_noise(start, BYTES, 2);
	assert_kernel_sees(gpu, start, 2);
	assert_success(hsa_amd_vmem_unmap(start, SIZE));
	assert_int_equal(rights_of_cpu(start), HSA_ACCESS_PERMISSION_NONE);
	assert_success(hsa_amd_vmem_address_free(start, SIZE));
}

static void a_reservation_of_host_memory_is_usable_again_after_a_mapping(void **state)
{
	const struct gpu *gpu = *state;

	skip_on_rocr("ROCr 6.3 has no such reservations.");

	char *start = reserve_host_memory(SIZE);

	assert_int_equal(rights_of_cpu(start), HSA_ACCESS_PERMISSION_RW);
	map_new(start, PAGE, gpu->vram);
	assert_int_equal(rights_of_cpu(start), HSA_ACCESS_PERMISSION_NONE);
	assert_success(hsa_amd_vmem_unmap(start, PAGE));
	assert_int_equal(rights_of_cpu(start), HSA_ACCESS_PERMISSION_RW);
	assert_success(hsa_amd_vmem_address_free(start, SIZE));
}

static void a_copy_or_fill_without_access_is_refused(void **state)
{
	const struct gpu *gpu = *state;
	char bytes[8] = { 0 };

	skip_on_rocr("ROCr lets them fault.");

	char *start = map_vram(gpu);

	assert_error(hsa_memory_copy(start, bytes, sizeof(bytes)), INVALID_ARGUMENT);
	assert_explained("hsa_amd_vmem_set_access");
	assert_error(hsa_amd_memory_fill(start, 0, 1), INVALID_ALLOCATION);
	assert_success(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, start));
	assert_int_equal(access_of(start, gpu->agent), HSA_ACCESS_PERMISSION_RW);
	assert_success(hsa_memory_copy(start, bytes, sizeof(bytes)));
	assert_error(hsa_memory_copy(start + SIZE - 1, bytes, sizeof(bytes)), INVALID_ARGUMENT);
	unmap_and_free(start, SIZE);
}

static void a_copy_into_what_is_read_only_takes_an_agent_that_may_write(void **state)
{
	const struct gpu *gpu = *state;
	uint32_t zeros[WORDS] = { 0 };

	skip_on_rocr("ROCr lets it fault.");

	char *start = reserve(SIZE);

	map_new(start, SIZE, gpu->host_fine);
	grant(start, SIZE, gpu->agent);
	put_pattern(start, BYTES, 3);
	assert_success(set_access(start, SIZE, gpu->agent, HSA_ACCESS_PERMISSION_RO));
	assert_success(set_access(start, SIZE, gpu->cpu, HSA_ACCESS_PERMISSION_RO));
	assert_error(hsa_memory_copy(start, zeros, BYTES), INVALID_ARGUMENT);
	assert_explained("may write");
	assert_error(hsa_amd_memory_fill(start, 0, 1), INVALID_ALLOCATION);
	assert_pattern(start, BYTES, 3);

	grant(start, SIZE, gpu->agent);
	assert_success(hsa_memory_copy(start, zeros, BYTES));
	assert_memory_equal(start, zeros, BYTES);
	unmap_and_free(start, SIZE);
}

int test_rights(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_faults_where_it_has_no_right),
		cmocka_unit_test(the_cpu_has_the_rights_that_it_is_given),
		cmocka_unit_test(a_reservation_of_host_memory_is_usable_again_after_a_mapping),
		cmocka_unit_test(a_copy_or_fill_without_access_is_refused),
		cmocka_unit_test(a_copy_into_what_is_read_only_takes_an_agent_that_may_write),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
