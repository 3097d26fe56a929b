/* What the lessons from 4 on have in common: the steps that lessons 0 and 3 spell out. */
#ifndef LESSON_H
#define LESSON_H

#include <err.h>
#include <hsalite/launch.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

static inline void check(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		errx(1, "%s", hsalite_last_error());
}

/* The first GPU, with the code object that the command line names. */
struct lesson {
	hsalite_gpu *gpu;
	hsalite_module *module;
};

static inline struct lesson open_lesson(int argc, char **argv)
{
	struct lesson lesson;

	if (argc != 2)
		errx(2, "give one argument: the code object, as README.md shows");
	check(hsalite_gpu_open(0, &lesson.gpu));
	check(hsalite_module_load_file(lesson.gpu, argv[1], &lesson.module));
	return lesson;
}

static inline hsalite_kernel *find_kernel(struct lesson lesson, const char *name)
{
	hsalite_kernel *kernel;

	check(hsalite_module_find_kernel(lesson.module, name, &kernel));
	return kernel;
}

/* Zeroed memory that both sides can use. Closing the GPU frees it. */
static inline void *allocate(struct lesson lesson, size_t size)
{
	void *address;

	check(hsalite_allocate(lesson.gpu, HSALITE_MEMORY_HOST, size, &address));
	return address;
}

/* Starts a kernel whose one argument is a pointer. */
static inline void launch(hsalite_kernel *kernel, uint32_t grid, uint32_t block, void *pointer)
{
	hsalite_launch_options options = { sizeof(options), .grid = { grid }, .block = { block } };

	check(hsalite_launch(kernel, &options, &(hsalite_argument){ &pointer, sizeof(pointer) },
			     1));
}

static inline hsa_executable_symbol_t symbol_of(const hsalite_kernel *kernel)
{
	hsalite_kernel_info info = { .size = sizeof(info) };

	check(hsalite_kernel_get_info(kernel, &info));
	return info.symbol;
}

/* For the lessons that write their own packets */

static inline hsa_signal_t new_signal(hsa_signal_value_t value)
{
	hsa_signal_t signal;

	check(hsa_signal_create(value, 0, NULL, &signal));
	return signal;
}

static inline uint16_t header_for(hsa_packet_type_t type)
{
	return type << HSA_PACKET_HEADER_TYPE |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

/* A dispatch of one work-group. The caller adds the arguments and the completion signal. */
static inline hsa_kernel_dispatch_packet_t packet_for(const hsalite_kernel *kernel, uint16_t items)
{
	hsa_executable_symbol_t symbol = symbol_of(kernel);
	hsa_kernel_dispatch_packet_t packet = {
		.header = header_for(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
		.workgroup_size_x = items,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = items,
		.grid_size_y = 1,
		.grid_size_z = 1,
	};

	check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					     &packet.kernel_object));
	check(hsa_executable_symbol_get_info(symbol,
					     HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
					     &packet.group_segment_size));
	check(hsa_executable_symbol_get_info(symbol,
					     HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
					     &packet.private_segment_size));
	return packet;
}

/* Takes a packet of any type. They all have 64 bytes, and the first word goes last. */
static inline void submit(hsa_queue_t *queue, const void *packet)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	uint32_t words[16], *slot = (uint32_t *)queue->base_address + index % queue->size * 16;

	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
		sched_yield();
	memcpy(words, packet, sizeof(words));
	memcpy(slot + 1, words + 1, sizeof(words) - sizeof(words[0]));
	__atomic_store_n(slot, words[0], __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

#endif
