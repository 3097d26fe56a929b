/*
 * One dispatch in the standard HSA API, with nothing hidden: find a GPU, load a kernel, move the
 * data, write a packet into a queue, ring the doorbell, and wait for a signal.
 *
 *	cc vector_add.c $(pkg-config --cflags --libs hsalite) -o vector_add
 *	hsalite-cc vector_add.hip -o vector_add.co
 *	./vector_add vector_add.co
 */
#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsalite/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "vector_add.h"

#define COUNT 1000 /* not a multiple of the block, so the last work-group is partial */

/* The kernel reads its arguments from memory, where they lie as in a C struct. */
struct arguments {
	const float *a, *b;
	float *sum;
	uint32_t count;
};

/* What a dispatch packet has to say about the code that it starts. */
struct kernel {
	uint64_t descriptor;
	uint32_t argument_size, lds_size, scratch_size;
};

_Noreturn static void fail(const char *why)
{
	fprintf(stderr, "vector_add: %s\n", why);
	exit(1);
}

/* HSA has only a status. The sentence that goes with it is hsalite's one addition here. */
static void check(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS && status != HSA_STATUS_INFO_BREAK)
		fail(hsalite_last_error());
}

/* 1. Every processor, CPU or GPU, is an agent. HSA lists things by calling back for each. */
static hsa_status_t keep_first_gpu(hsa_agent_t agent, void *gpu)
{
	hsa_device_type_t type;

	check(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type != HSA_DEVICE_TYPE_GPU)
		return HSA_STATUS_SUCCESS;
	*(hsa_agent_t *)gpu = agent;
	return HSA_STATUS_INFO_BREAK;
}

/*
 * 2. Loading puts the code into the GPU's memory and relocates it; freezing makes it runnable.
 * A kernel's symbol, NAME.kd, is not its code but a descriptor that points at the code.
 */
static struct kernel load_kernel(hsa_executable_t executable, hsa_agent_t gpu, const char *path)
{
	hsa_code_object_reader_t reader;
	hsa_executable_symbol_t symbol;
	struct kernel kernel;
	int file = open(path, O_RDONLY);

	if (file < 0) {
		perror(path);
		exit(1);
	}
	check(hsa_code_object_reader_create_from_file(file, &reader));
	check(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
	check(hsa_executable_freeze(executable, NULL));
	check(hsa_code_object_reader_destroy(reader));
	close(file);

	check(hsa_executable_get_symbol_by_name(executable, "vector_add.kd", &gpu, &symbol));
	check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					     &kernel.descriptor));
	check(hsa_executable_symbol_get_info(symbol,
					     HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE,
					     &kernel.argument_size));
	check(hsa_executable_symbol_get_info(
		symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel.lds_size));
	check(hsa_executable_symbol_get_info(symbol,
					     HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
					     &kernel.scratch_size));
	return kernel;
}

/*
 * 3. The GPU cannot see what malloc returns. Its memory comes from regions: the first one that is
 * coarse-grained is its VRAM, and the one for kernel arguments is host memory that both sides see.
 */
struct region_search {
	uint32_t flag;
	hsa_region_t found;
};

static hsa_status_t keep_first_region(hsa_region_t region, void *data)
{
	struct region_search *search = data;
	uint32_t flags;

	check(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
	if (!(flags & search->flag))
		return HSA_STATUS_SUCCESS;
	search->found = region;
	return HSA_STATUS_INFO_BREAK;
}

static void *allocate(hsa_agent_t gpu, uint32_t region_flag, size_t size)
{
	struct region_search search = { .flag = region_flag };
	void *address;

	check(hsa_agent_iterate_regions(gpu, keep_first_region, &search));
	check(hsa_memory_allocate(search.found, size, &address));
	return address;
}

/* The host may have no window onto VRAM, so it asks the runtime to copy. */
static float *upload(hsa_agent_t gpu, const float *values)
{
	float *vram = allocate(gpu, HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED, COUNT * sizeof(float));

	check(hsa_memory_copy(vram, values, COUNT * sizeof(float)));
	return vram;
}

/* 4. A queue is a ring of 64-byte packets that the GPU reads. No system call is made to submit. */
static void dispatch(hsa_queue_t *queue, const struct kernel *kernel, struct arguments *arguments,
		     hsa_signal_t done)
{
	/* The ring is empty here. A program that keeps submitting must wait for a free slot. */
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	hsa_kernel_dispatch_packet_t *packet =
		(hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;

	packet->setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
	packet->workgroup_size_x = VECTOR_ADD_BLOCK;
	packet->workgroup_size_y = packet->workgroup_size_z = 1;
	packet->grid_size_x = COUNT; /* work-items, where HIP and CUDA count blocks */
	packet->grid_size_y = packet->grid_size_z = 1;
	packet->kernel_object = kernel->descriptor;
	packet->group_segment_size = kernel->lds_size;
	packet->private_segment_size = kernel->scratch_size;
	packet->kernarg_address = arguments;
	packet->completion_signal = done;

	/*
	 * The fences have the GPU drop stale cache lines before the kernel, and write its results
	 * back after it. The GPU may take the packet as soon as it has a type, so that goes last.
	 */
	uint16_t header = HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

	__atomic_store_n(&packet->header, header, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

/* A kernel that fails never completes its signal. The queue's callback is told instead. */
static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)status;
	(void)data;
	fail(hsalite_queue_error(queue));
}

/* 5. When the kernel has finished, the GPU subtracts 1 from the signal and wakes the waiter. */
static void run(hsa_agent_t gpu, const struct kernel *kernel, struct arguments *arguments)
{
	hsa_queue_t *queue;
	hsa_signal_t done;

	check(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, on_queue_error, NULL, UINT32_MAX,
			       UINT32_MAX, &queue));
	check(hsa_signal_create(1, 0, NULL, &done));
	dispatch(queue, kernel, arguments, done);
	while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED) != 0)
		continue; /* a wait may end early */
	check(hsa_signal_destroy(done));
	check(hsa_queue_destroy(queue));
}

static void add_on_gpu(const char *path, const float *a, const float *b, float *sum)
{
	hsa_agent_t gpu = { 0 };
	hsa_executable_t executable;

	check(hsa_iterate_agents(keep_first_gpu, &gpu));
	if (!gpu.handle)
		fail("there is no GPU. `hsalite info` says why");
	check(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
					NULL, &executable));

	struct kernel kernel = load_kernel(executable, gpu, path);
	size_t size = sizeof(struct arguments);
	struct arguments *arguments =
		allocate(gpu, HSA_REGION_GLOBAL_FLAG_KERNARG,
			 kernel.argument_size > size ? kernel.argument_size : size);

	*arguments = (struct arguments){ upload(gpu, a), upload(gpu, b), upload(gpu, sum), COUNT };
	run(gpu, &kernel, arguments);
	check(hsa_memory_copy(sum, arguments->sum, COUNT * sizeof(float)));
}

int main(int argc, char **argv)
{
	static float a[COUNT], b[COUNT], sum[COUNT];

	if (argc != 2) {
		fprintf(stderr, "usage: vector_add vector_add.co\n");
		return 2;
	}
	for (int i = 0; i < COUNT; i++) {
		a[i] = (float)i;
		b[i] = 1 / (float)(i + 1);
	}
	if (hsa_init() != HSA_STATUS_SUCCESS)
		return 1; /* it has printed why */
	add_on_gpu(argv[1], a, b, sum);
	check(hsa_shut_down()); /* frees the memory and the executable too */

	for (int i = 0; i < COUNT; i++)
		if (sum[i] != a[i] + b[i]) {
			fprintf(stderr, "vector_add: sum %d is %g, not %g\n", i, sum[i],
				a[i] + b[i]);
			return 1;
		}
	printf("All %d sums are right\n", COUNT);
	return 0;
}
