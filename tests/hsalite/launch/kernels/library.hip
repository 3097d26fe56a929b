/* One kernel with all that the device library asks of the host: malloc, free, printf and assert. */
extern "C" __global__ void use_everything(unsigned small, unsigned large, int value)
{
	volatile unsigned *from_slab = (unsigned *)malloc(small * sizeof(unsigned));
	volatile unsigned *from_host = (unsigned *)malloc(large * sizeof(unsigned));

	from_slab[small - 1] = threadIdx.x + 10;
	from_host[large - 1] = threadIdx.x + 20;
	__syncthreads();
	printf("%s %u keeps %u and %u, %.1f\n", "lane", threadIdx.x, from_slab[small - 1],
	       from_host[large - 1], 0.5);
	free((void *)from_slab);
	free((void *)from_host);
	assert(value == 1);
}
