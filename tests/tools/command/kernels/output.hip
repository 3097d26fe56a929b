/* Kernels that print more than a pipe holds, or change two buffers. */
extern "C" __global__ void endless()
{
	for (;;)
		printf("%9999d\n", 1);
}

extern "C" __global__ void long_lines()
{
	for (int i = 0; i < 40; i++)
		printf("%9999d\n", i);
}

extern "C" __global__ void print_and_store(char *out)
{
	printf("text\n");
	*out = 'N';
}

extern "C" __global__ void store_twice(char *first, char *second)
{
	*first = *second = 'N';
}
