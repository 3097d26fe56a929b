/*
 * Runs a kernel of kernels.hip through launch.h, on a buffer that a word describes. Lines whose
 * places a test expects have a comment with a name.
 */
#include <hsa/hsa_ext_amd.h>
#include <hsalite/launch.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ITEMS 64
#define BYTES (4 * ITEMS)

static hsalite_gpu *gpu;
static hsalite_kernel *kernel;
static int *out;

static void must(hsa_status_t status)
{
	if (status == HSA_STATUS_SUCCESS)
		return;
	fprintf(stderr, "%s\n", hsalite_last_error());
	exit(1);
}

static void *allocate(hsalite_memory_kind kind, size_t size)
{
	void *address;

	must(hsalite_allocate(gpu, kind, size, &address)); /* allocate */
	return address;
}

static void launch(void *bytes, int n)
{
	const hsalite_argument arguments[] = { { &bytes, sizeof(bytes) },
					       { &out, sizeof(out) },
					       { &n, sizeof(n) } };
	const hsalite_launch_options options = { .size = sizeof(options),
						 .grid = { ITEMS },
						 .block = { ITEMS } };

	must(hsalite_launch(kernel, &options, arguments, 3));
	must(hsalite_wait(gpu, HSALITE_FOREVER));
}

static void use_freed(void)
{
	void *bytes = allocate(HSALITE_MEMORY_DEVICE, BYTES);

	must(hsa_memory_free(bytes)); /* free */
	/* These would take its place, if the addresses were not kept. */
	for (int i = 0; i < 4; i++)
		allocate(HSALITE_MEMORY_HOST, BYTES);
	launch(bytes, 0);
}

/* Whole pages, so that nothing but the next buffer is left to hit. */
static void overrun_among_neighbours(int n)
{
	void *buffers[3];

	for (int i = 0; i < 3; i++)
		buffers[i] = allocate(HSALITE_MEMORY_HOST, 4096);
	launch(buffers[1], n);
}

static void upload_part(size_t size)
{
	static const char zeros[BYTES];
	void *bytes = allocate(HSALITE_MEMORY_DEVICE, BYTES);

	if (size)
		must(hsa_memory_copy(bytes, zeros, size));
	launch(bytes, 0);
}

static void fill_first(void)
{
	void *bytes = allocate(HSALITE_MEMORY_DEVICE, BYTES);

	must(hsa_amd_memory_fill(bytes, 0, ITEMS));
	launch(bytes, 0);
}

/* In its odd last byte and in a whole word, it equals what the simulator fills new buffers with. */
static void upload_the_mark(void)
{
	const unsigned char data[ITEMS + 1] = { 0xe1, 0x96, 0xc3, 0xa5, [ITEMS] = 0xe1 };
	void *bytes = allocate(HSALITE_MEMORY_DEVICE, sizeof(data));

	must(hsa_memory_copy(bytes, data, sizeof(data)));
	launch(bytes, 1);
}

static void copy_unwritten(void)
{
	void *first = allocate(HSALITE_MEMORY_DEVICE, BYTES);
	void *second = allocate(HSALITE_MEMORY_DEVICE, BYTES);

	must(hsa_memory_copy(second, first, BYTES));
	launch(second, 0);
}

static void fetch_results(size_t size)
{
	static char results[4 * BYTES];

	launch(allocate(HSALITE_MEMORY_HOST, BYTES), 0);
	must(hsa_memory_copy(results, out, size)); /* fetch */
}

static void leak_and_fork(void)
{
	for (int i = 0; i < 2; i++)
		allocate(HSALITE_MEMORY_DEVICE, 100);
	if (fork() != 0)
		wait(NULL);
	exit(0);
}

int main(int argc, char **argv)
{
	const char *buffer = argv[3];
	const int n = argc > 4 ? atoi(argv[4]) : 0;
	void *heap = calloc(1, n + 1 > BYTES ? n + 1 : BYTES);
	hsalite_module *module;

	must(hsalite_gpu_open(0, &gpu));
	must(hsalite_module_load_file(gpu, argv[1], &module));
	must(hsalite_module_find_kernel(module, argv[2], &kernel));
	out = allocate(HSALITE_MEMORY_DEVICE, 4 * BYTES);
	if (!strcmp(buffer, "freed"))
		use_freed();
	else if (!strcmp(buffer, "neighbours"))
		overrun_among_neighbours(n);
	else if (!strcmp(buffer, "uploaded"))
		upload_part(n);
	else if (!strcmp(buffer, "filled"))
		fill_first();
	else if (!strcmp(buffer, "marked"))
		upload_the_mark();
	else if (!strcmp(buffer, "copied"))
		copy_unwritten();
	else if (!strcmp(buffer, "fetched"))
		fetch_results(n);
	else if (!strcmp(buffer, "leaked"))
		leak_and_fork();
	else
		launch(!strcmp(buffer, "null") ? NULL : heap, 0);
	puts("the program goes on");
	if (!strcmp(buffer, "aborting")) {
		fflush(stdout);
		abort();
	}
	hsalite_gpu_close(gpu);
	free(heap);
	return 0;
}
