/* Watches a queue's scratch grow, in the fields through which the runtime tells the firmware. */
#include <hsa/amd_hsa_queue.h>

#include "../lesson.h"

#define ITEMS 4
#define ENTRY 7

/* The register COMPUTE_TMPRING_SIZE. ROCr, core/inc/registers.h. */
#define WAVES(tmpring) ((tmpring) & 0xfff)
#define WAVESIZE(tmpring) ((tmpring) >> 12)

/* Every hsa_queue_t is the start of an amd_queue_t. */
static void show_queue(struct lesson lesson)
{
	hsa_queue_t *handle;

	check(hsalite_gpu_queue(lesson.gpu, &handle));

	const amd_queue_t *queue = (const amd_queue_t *)handle;

	printf("  queue: WAVESIZE %u, WAVES %u, %" PRIu64 " KiB of VRAM\n",
	       WAVESIZE(queue->compute_tmpring_size), WAVES(queue->compute_tmpring_size),
	       queue->scratch_backing_memory_byte_size >> 10);
}

static void run(struct lesson lesson, const char *name)
{
	hsalite_kernel *kernel = find_kernel(lesson, name);
	uint32_t *values = allocate(lesson, ITEMS * sizeof(*values));

	for (int lane = 0; lane < ITEMS; lane++)
		values[lane] = ENTRY;
	launch(kernel, ITEMS, ITEMS, values);
	check(hsalite_wait(lesson.gpu, HSALITE_FOREVER));

	printf("%s asks for %u bytes per lane, and finds", name,
	       packet_for(kernel, ITEMS).private_segment_size);
	for (int lane = 0; lane < ITEMS; lane++)
		printf(" %u", values[lane]);
	putchar('\n');
	show_queue(lesson);
}

int main(int argc, char **argv)
{
	struct lesson lesson = open_lesson(argc, argv);

	puts("at first");
	show_queue(lesson);
	run(lesson, "small");
	run(lesson, "large");
	run(lesson, "small");
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
