/*
 * debug-loads FILE CONTAINER OFFSET: loads one code object in four ways and unloads them again,
 * for link_map.sh to watch. CONTAINER holds FILE at OFFSET, and so does this program's own file.
 */
#include <fcntl.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <stdio.h>
#include <unistd.h>

#include "support/gpu.h"

#define WAYS 4

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"embedded: .incbin \"" EMBEDDED_FILE "\"\n"
	".popsection");
extern const char embedded[];

/* For gdb's first breakpoint: by now r_brk is filled in. */
__attribute__((noinline)) void runtime_is_up(void);
void runtime_is_up(void)
{
	__asm__ volatile("");
}

static hsa_executable_t load(struct gpu *gpu, hsa_code_object_reader_t reader)
{
	hsa_executable_t executable = gpu_executable(gpu);

	assert_success(
		hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL, NULL));
	assert_success(hsa_executable_freeze(executable, NULL));
	printf("descriptor %#lx\n", find_kernel(gpu, executable, "spin").object);
	return executable;
}

int main(int argc, char **argv)
{
	hsa_code_object_reader_t readers[WAYS];
	hsa_executable_t executables[WAYS];
	hsa_ven_amd_loader_1_02_pfn_t loader;

	if (argc != 4)
		return 2;
	struct gpu *gpu = gpu_open(0);
	struct file file = read_file(argv[1]);

	setlinebuf(stdout);
	runs_on_the_requested_runtime(NULL);
	printf("process %d\n", getpid());
	runtime_is_up();
	assert_success(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1,
							    sizeof(loader), &loader));
	assert_success(
		hsa_code_object_reader_create_from_file(open(argv[1], O_RDONLY), &readers[0]));
	assert_success(
		loader.hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
			open(argv[2], O_RDONLY), strtoul(argv[3], NULL, 0), file.size,
			&readers[1]));
	assert_success(hsa_code_object_reader_create_from_memory(embedded, file.size, &readers[2]));
	assert_success(
		hsa_code_object_reader_create_from_memory(file.bytes, file.size, &readers[3]));
	for (size_t i = 0; i < WAYS; i++)
		executables[i] = load(gpu, readers[i]);

	/* One from the middle of the list, then its tail, its head, and the only one. */
	const size_t order[WAYS] = { 1, 3, 0, 2 };

	for (size_t i = 0; i < WAYS; i++) {
		gpu_release(gpu, executables[order[i]].handle);
		assert_success(hsa_code_object_reader_destroy(readers[order[i]]));
	}
	gpu_close(gpu);
	free(file.bytes);
	return 0;
}
