/*
 * Shows how one work-group is cut into waves, and what goes wrong if a kernel assumes their size.
 */
#include "../lesson.h"
#include "vote.h"

#define ITEMS 80

int main(int argc, char **argv)
{
	struct lesson lesson = open_lesson(argc, argv);
	hsalite_kernel *kernel = find_kernel(lesson, "vote");
	hsalite_kernel_info info = { .size = sizeof(info) };

	/* The size belongs to the kernel. The GPU's own figure is only its default. */
	check(hsalite_kernel_get_info(kernel, &info));

	unsigned count = (ITEMS + info.wavefront_size - 1) / info.wavefront_size;
	struct vote *waves = allocate(lesson, count * sizeof(*waves));
	unsigned votes = 0, careless_votes = 0;
	int digits = (int)info.wavefront_size / 4;

	launch(kernel, ITEMS, ITEMS, waves);
	check(hsalite_wait(lesson.gpu, HSALITE_FOREVER));

	printf("%d work-items in waves of %u\n", ITEMS, info.wavefront_size);
	for (unsigned i = 0; i < count; i++) {
		printf("wave %u: EXEC %0*" PRIx64 ", in favour %0*" PRIx64 "\n", i, digits,
		       waves[i].present, digits, waves[i].in_favour);
		votes += waves[i].count;
		careless_votes += waves[i].careless_count;
	}
	printf("%u votes; a 32-bit mask finds %u\n", votes, careless_votes);
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
