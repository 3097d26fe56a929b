/*
 * Prints by how many KiB the peak of resident memory rises while code is loaded, on either runtime.
 * Usage: growth-load-memory file|memory PATH COUNT
 *
 * The simulator's VRAM is resident too, and counts alike for both.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/gpu.h"

static long kib_of(const char *field)
{
	char status[4096] = "";
	int fd = open("/proc/self/status", O_RDONLY);

	assert_true(read(fd, status, sizeof(status) - 1) > 0);
	close(fd);

	const char *line = strstr(status, field);

	if (!line)
		fail_test("/proc/self/status has no %s", field);
	return strtol(line + strlen(field), NULL, 10);
}

/* From the bytes if there are any, and otherwise from the file. */
static void load(struct gpu *gpu, int fd, struct file file)
{
	hsa_executable_t executable = gpu_executable(gpu);
	hsa_code_object_reader_t reader;

	assert_success(file.bytes ? hsa_code_object_reader_create_from_memory(file.bytes, file.size,
									      &reader)
				  : hsa_code_object_reader_create_from_file(fd, &reader));
	assert_success(
		hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL, NULL));
	assert_success(hsa_executable_freeze(executable, NULL));
	assert_success(hsa_code_object_reader_destroy(reader));
}

int main(int argc, char **argv)
{
	assert_int_equal(argc, 4);

	struct gpu *gpu = gpu_open(0);
	int fd = open(argv[2], O_RDONLY);
	struct file file = strcmp(argv[1], "memory") == 0 ? read_file(argv[2]) : (struct file){ 0 };

	runs_on_the_requested_runtime(NULL);
	gpu_load(gpu, "growth-tiny"); /* pays for whatever is made on first use */

	long before = kib_of("VmRSS:");

	for (long i = strtol(argv[3], NULL, 10); i > 0; i--)
		load(gpu, fd, file);
	printf("%ld\n", kib_of("VmHWM:") - before);
	gpu_close(gpu);
	free(file.bytes);
	return 0;
}
