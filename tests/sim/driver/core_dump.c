/*
 * The outside control for DBG_TRAP: after a trap on gfx9, AMD's runtime debugs itself to write a
 * GPU core file into the current folder. The note's layout is from its amd_core_dump.cpp.
 */
#include "support/gpu.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* With one GPU. Of each entry, only what the test looks at has a name. */
struct __attribute__((packed)) core_note {
	Elf64_Nhdr header;
	char name[8];
	uint64_t version;
	uint32_t kfd_major, kfd_minor;
	uint64_t runtime_size;
	uint32_t gpu_count, gpu_size, queue_count, queue_size;
	uint64_t r_debug;
	uint32_t runtime_state, ttmps;
	uint32_t gpu_start[27], xccs, gpu_end[2];
	struct __attribute__((packed)) {
		uint64_t exceptions, ring, write_pointer, read_pointer, save_area;
		uint32_t id, gpu_id, ring_size, type, save_size, reserved;
	} queues[];
};

static void record_error(hsa_status_t status, hsa_queue_t *queue, void *signal)
{
	(void)queue;
	hsa_signal_store_screlease(*(hsa_signal_t *)signal, status);
}

static struct file take_core_file(void)
{
	struct file file;
	char name[32];

	snprintf(name, sizeof(name), "gpucore.%d", getpid());
	file = read_file(name);
	unlink(name);
	return file;
}

/* By the headers that the driver wrote when the runtime suspended the queue. */
static unsigned xccs_with_waves(const struct core_note *note, const hsa_queue_t *queue)
{
	unsigned count = 0;

	for (unsigned i = 0; i < note->queue_count; i++) {
		if (note->queues[i].ring != (uintptr_t)queue->base_address)
			continue;
		for (uint64_t xcc = 0; xcc < note->xccs; xcc++) {
			uint64_t header =
				note->queues[i].save_area + xcc * note->queues[i].save_size;

			count += ((const uint32_t *)header)[3] != 0;
		}
	}
	return count;
}

static void a_trap_leaves_a_core_file_that_leads_to_the_wave(void **state)
{
	struct gpu *gpu = *state;
	hsa_signal_t error = gpu_signal(gpu, 0);
	const uint64_t arguments[2] = { (uintptr_t)gpu_host_buffer(gpu, 4), 7 };
	struct kernel kernel = find_kernel(gpu, gpu_load(gpu, "raw"), "trap");
	hsa_kernel_dispatch_packet_t packet = gpu_dispatch_packet(gpu, kernel, arguments, 12, 1, 1);
	hsa_queue_t *queue;

	assert_success(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, record_error, &error,
					UINT32_MAX, UINT32_MAX, &queue));
	submit(queue, &packet);
	wait_for(error, HSA_STATUS_ERROR_EXCEPTION);

	struct file core = take_core_file();
	const Elf64_Phdr *segment = (Elf64_Phdr *)(core.bytes + sizeof(Elf64_Ehdr));
	const struct core_note *note = (struct core_note *)(core.bytes + segment->p_offset);

	assert_int_equal(segment->p_type, PT_NOTE);
	assert_string_equal(note->name, "AMDGPU");
	assert_int_equal(note->gpu_count, 1);
	assert_int_equal(note->runtime_state, 1);
	assert_int_not_equal(note->r_debug, 0);
	assert_int_equal(xccs_with_waves(note, queue), 1);
	free(core.bytes);
	assert_success(hsa_queue_destroy(queue));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_trap_leaves_a_core_file_that_leads_to_the_wave),
	};
	struct rlimit limit;

	if (getrlimit(RLIMIT_CORE, &limit) != 0 ||
	    setrlimit(RLIMIT_CORE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }) != 0)
		perror("cannot allow core files");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
