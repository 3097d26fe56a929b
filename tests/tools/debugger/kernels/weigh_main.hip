/* Makes a program of weigh.hip, for HIP or for the host. It saves the results as out.bin. */
#include "weigh.hip"

#include <stdio.h>

int main()
{
	static int results[BLOCKS * BLOCK];
#ifdef __HIP__
	int *out;

	if (hipMalloc(&out, sizeof(results)) != hipSuccess)
		return 1;
	weigh<<<BLOCKS, BLOCK>>>(out);
	if (hipMemcpy(results, out, sizeof(results), hipMemcpyDeviceToHost) != hipSuccess)
		return 1;
#else
	launch(BLOCKS, BLOCK, [] { weigh(results); });
#endif
	FILE *file = fopen("out.bin", "wb");

	return !file || fwrite(results, sizeof(results), 1, file) != 1 || fclose(file) != 0;
}
