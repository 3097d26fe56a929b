/* The blit kernels on the simulator's shader core, against memcpy and a plain loop. */
#include "gpu/programs.h"
#include "isa/dispatch.h"
#include "runtime/copy/kernels.h"
#include "support/test.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAGE 4096
#define BUFFER_SIZE (4 * PAGE)

/* All that the GPU can reach. Only `to` can be written. */
static struct {
	uint8_t image[PAGE];
	uint8_t arguments[PAGE];
	uint8_t from[BUFFER_SIZE];
	uint8_t to[BUFFER_SIZE];
} memory;

/* Its GPU address, which puts a 4 GiB boundary 32 bytes after where the tests start writing. */
#define BASE (0x7f0100000000 - offsetof(typeof(memory), to) - PAGE)
#define ADDRESS(member) (BASE + offsetof(typeof(memory), member))
#define START (PAGE - 32)

struct target {
	const char *name;
	const struct blit_kernels *kernels;
	struct isa_gpu *gpu;
	struct isa_queue *queue;
};

static sem_t finished;
static uint8_t expected[BUFFER_SIZE];

static bool translate(void *queue, uint64_t address, enum isa_access access, struct isa_span *span)
{
	(void)queue;
	if (access == ISA_READ)
		*span = (struct isa_span){ BASE, sizeof(memory), &memory, false };
	else
		*span = (struct isa_span){ ADDRESS(to), sizeof(memory.to), memory.to, false };
	return address - span->start < span->size;
}

static bool fetch(void *queue, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	(void)queue;
	if (address - ADDRESS(image) >= sizeof(memory.image))
		return false;
	memcpy(line, memory.image + (address - ADDRESS(image)), ISA_CODE_LINE);
	return true;
}

/* These come on a worker thread, from which cmocka cannot fail a test. */
static void broken_rule(void *queue, const char *message)
{
	fprintf(stderr, "%s: %s\n", ((struct target *)queue)->name, message);
	abort();
}

static void memory_fault(void *queue, uint64_t address, enum isa_access access)
{
	(void)address, (void)access;
	broken_rule(queue, "the kernel left its buffers");
}

static void done(void *queue, void *cookie, bool is_finished)
{
	(void)queue, (void)cookie, (void)is_finished;
	sem_post(&finished);
}

/* The kernels have no use for the others. */
static const struct isa_callbacks callbacks = {
	.translate = translate,
	.fetch = fetch,
	.memory_fault = memory_fault,
	.broken_rule = broken_rule,
	.done = done,
};

static int start_gpu(void **state)
{
	struct target *target = *state;
	struct isa_gpu_config config = { .target = target->name,
					 .compute_units = 2,
					 .waves_per_unit = 32,
					 .lds_aperture = 1ULL << 48,
					 .scratch_aperture = 2ULL << 48,
					 .callbacks = &callbacks };

	assert_true(target->kernels->size <= sizeof(memory.image));
	memcpy(memory.image, target->kernels->image, target->kernels->size);
	target->gpu = isa_gpu_create(&config);
	assert_non_null(target->gpu);
	target->queue =
		isa_queue_create(target->gpu, &(struct isa_queue_config){ .context = target });
	assert_non_null(target->queue);
	return 0;
}

static int stop_gpu(void **state)
{
	struct target *target = *state;

	isa_queue_destroy(target->queue);
	isa_gpu_destroy(target->gpu);
	return 0;
}

/* Runs a kernel on what is in memory.arguments, and says whether it wrote what is expected. */
static bool run(const struct target *target, uint32_t kernel_offset, uint32_t grid_size)
{
	/* hsa_kernel_dispatch_packet_t, of the HSA runtime specification. */
	struct {
		uint16_t header, dimensions, group_size[4];
		uint32_t grid_size[3], scratch_size, lds_size;
		uint64_t kernel_object, arguments, reserved, completion_signal;
	} packet = { .dimensions = 1,
		     .group_size = { BLIT_GROUP_SIZE, 1, 1 },
		     .grid_size = { grid_size, 1, 1 },
		     .kernel_object = ADDRESS(image) + kernel_offset,
		     .arguments = ADDRESS(arguments) };
	struct isa_launch launch = { 0 };

	memset(memory.to, 0, sizeof(memory.to));
	memcpy(launch.packet, &packet, sizeof(launch.packet));
	memcpy(launch.descriptor, memory.image + kernel_offset, sizeof(launch.descriptor));
	assert_int_equal(isa_dispatch(target->queue, &launch), ISA_LAUNCHED);
	assert_int_equal(sem_wait(&finished), 0);
	return memcmp(memory.to, expected, sizeof(expected)) == 0;
}

static void check_copy(const struct target *target, size_t to, size_t from, size_t size,
		       uint32_t groups)
{
	struct blit_copy_args args = { ADDRESS(to) + START + to, ADDRESS(from) + from, size,
				       groups * BLIT_GROUP_SIZE };

	memset(expected, 0, sizeof(expected));
	memcpy(expected + START + to, memory.from + from, size);
	memcpy(memory.arguments, &args, sizeof(args));
	if (!run(target, target->kernels->copy_offset, args.grid_size))
		fail_msg("%zu bytes from +%zu to +%zu, in %u groups", size, from, to, groups);
}

static void check_fill(const struct target *target, size_t to, size_t count, uint32_t groups)
{
	struct blit_fill_args args = { ADDRESS(to) + START + to, count, 0x81c2a304,
				       groups * BLIT_GROUP_SIZE };

	memset(expected, 0, sizeof(expected));
	for (size_t i = 0; i < count; i++)
		memcpy(expected + START + to + 4 * i, &args.pattern, 4);
	memcpy(memory.arguments, &args, sizeof(args));
	if (!run(target, target->kernels->fill_offset, args.grid_size))
		fail_msg("%zu words at +%zu, in %u groups", count, to, groups);
}

static void copy_takes_every_alignment_and_small_size(void **state)
{
	for (size_t to = 0; to < BLIT_STEP_BYTES; to++) {
		for (size_t from = 0; from < BLIT_STEP_BYTES; from++) {
			for (size_t size = 0; size <= 3 * BLIT_STEP_BYTES; size++)
				check_copy(*state, to, from, size, 1);
		}
	}
}

static void fill_takes_every_alignment_and_small_count(void **state)
{
	for (size_t to = 0; to < BLIT_STEP_BYTES; to += 4) {
		for (size_t count = 0; count <= 40; count++)
			check_fill(*state, to, count, 1);
	}
}

static void any_number_of_groups_covers_the_range(void **state)
{
	for (uint32_t groups = 1; groups <= 14; groups++) {
		for (size_t size = 1000; size < 3 * PAGE; size += 1021) {
			check_copy(*state, groups, size % 23, size, groups);
			check_fill(*state, 4 * groups, size / 4, groups);
		}
	}
}

int main(void)
{
	struct target targets[] = {
		{ .name = "gfx900", .kernels = &blit_kernels_gfx9 },
		{ .name = "gfx906", .kernels = &blit_kernels_gfx9 },
		{ .name = "gfx90a", .kernels = &blit_kernels_gfx90a },
		{ .name = "gfx942", .kernels = &blit_kernels_gfx942 },
		{ .name = "gfx1030", .kernels = &blit_kernels_gfx103 },
		{ .name = "gfx1102", .kernels = &blit_kernels_gfx11 },
		{ .name = "gfx1201", .kernels = &blit_kernels_gfx12 },
	};
	int failures = 0;

	sem_init(&finished, 0, 0);
	isa_configure(&(struct isa_options){ .chaos = true, .chaos_seed = 1 });
	for (size_t i = 0; i < sizeof(memory.from); i++)
		memory.from[i] = 1 + i % 251; /* never the 0 of an untouched byte */
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
#define TEST(name) cmocka_unit_test_prestate_setup_teardown(name, start_gpu, stop_gpu, &targets[i])
		const struct CMUnitTest tests[] = {
			TEST(copy_takes_every_alignment_and_small_size),
			TEST(fill_takes_every_alignment_and_small_count),
			TEST(any_number_of_groups_covers_the_range),
		};

		print_message("%s\n", targets[i].name);
		failures += cmocka_run_group_tests(tests, NULL, NULL);
	}
	return failures;
}
