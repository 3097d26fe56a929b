/* A kernel that writes where nothing is mapped. The program must learn of it, or be ended. */
#include <sys/mman.h>

#include "lines.h"

int main()
{
	void *nowhere = mmap(nullptr, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(nowhere != MAP_FAILED);
	printf("writing to %p\n", nowhere);
	fflush(stdout);
	draw_line<<<1, 1>>>((int *)nowhere, 1, 0);
	return hipDeviceSynchronize() != hipSuccess;
}
