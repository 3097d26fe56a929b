/*
 * The limits of docs/code-objects.md, as a program meets them. The process runs under a cap on its
 * memory and its CPU time, so reading or copying what is refused would fail it. The large files are
 * sparse.
 */
#include <hsalite/launch.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "files.h"

#define GIB (UINT64_C(1) << 30)
#define SPARE_MEMORY (128 << 20)
#define CPU_SECONDS 20

static hsalite_gpu *gpu;

/*
 * RLIMIT_DATA counts private memory that can be written, and so no mapping of a file for reading.
 */
static int open_gpu_and_set_caps(void **state)
{
	unsigned long kibibytes = 0;
	char line[256];

	(void)state;
	if (hsalite_gpu_open(0, &gpu) != HSA_STATUS_SUCCESS)
		return -1;

	FILE *status = fopen("/proc/self/status", "r");

	if (!status)
		return -1;
	while (!kibibytes && fgets(line, sizeof(line), status))
		if (strncmp(line, "VmData:", strlen("VmData:")) == 0)
			kibibytes = strtoul(line + strlen("VmData:"), NULL, 10);
	fclose(status);

	struct rlimit memory = { kibibytes * 1024 + SPARE_MEMORY, kibibytes * 1024 + SPARE_MEMORY };

	return setrlimit(RLIMIT_DATA, &memory) ||
	       setrlimit(RLIMIT_CPU, &(struct rlimit){ CPU_SECONDS, CPU_SECONDS });
}

static int close_gpu(void **state)
{
	(void)state;
	hsalite_gpu_close(gpu);
	return 0;
}

/* Zeros follow the bytes, up to the size. */
static FILE *lengthened(struct file file, uint64_t size)
{
	FILE *copy = tmpfile();

	if (!copy)
		abort();
	assert_int_equal(write(fileno(copy), file.bytes, file.size), file.size);
	assert_int_equal(ftruncate(fileno(copy), (off_t)size), 0);
	return copy;
}

static void assert_outcome(hsa_status_t status, const char *refusal)
{
	assert_int_equal(status,
			 refusal ? HSA_STATUS_ERROR_INVALID_CODE_OBJECT : HSA_STATUS_SUCCESS);
	if (refusal)
		assert_contains(hsalite_last_error(), refusal);
}

/* Loads it from a file and from memory. Without a refusal to expect, both must succeed. */
static void assert_loading(struct file file, uint64_t size, const char *refusal)
{
	FILE *copy = lengthened(file, size);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(copy), 0);
	hsalite_module *module;
	char path[64];

	assert_ptr_not_equal(bytes, MAP_FAILED);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(copy));
	assert_outcome(hsalite_module_load_file(gpu, path, &module), refusal);
	hsalite_module_unload(module);
	assert_outcome(hsalite_module_load_memory(gpu, bytes, size, &module), refusal);
	hsalite_module_unload(module);
	munmap(bytes, size);
	fclose(copy);
}

static void an_object_within_the_limit_but_over_the_cap_is_out_of_memory(void **state)
{
	FILE *copy = lengthened(read_file(HANDMADE), 4 * GIB);
	hsa_code_object_reader_t reader;

	(void)state;
	assert_int_equal(hsa_code_object_reader_create_from_file(fileno(copy), &reader),
			 HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_contains(hsalite_last_error(), "out of memory");
	assert_contains(hsalite_last_error(), "Raise `ulimit -");
	fclose(copy);
}

static void a_code_object_over_4_gib_is_refused(void **state)
{
	(void)state;
	assert_loading(read_file(HANDMADE), 4 * GIB + 1, "limit of 4 GiB");
}

static void a_hip_library_loads_up_to_64_gib(void **state)
{
	(void)state;
	assert_loading(read_file("loader/one-bundle.so"), 64 * GIB, NULL);
	assert_loading(read_file("loader/one-bundle.so"), 64 * GIB + 1, "limit of 64 GiB");
}

static void an_image_over_16_gib_is_refused(void **state)
{
	struct file file = read_file(HANDMADE);
	Elf64_Phdr *last = load_segment_of(file, 2);

	(void)state;
	last->p_memsz = 16 * GIB + 1 - last->p_vaddr;
	assert_loading(file, file.size, "limit of 16 GiB");
}

/* Moves a section to new zeros at the end of a copy of the file. Free the copy's bytes. */
static struct file with_larger(struct file file, const char *name, size_t size)
{
	struct file copy = { calloc(1, file.size + size), file.size + size };

	if (!copy.bytes)
		abort();
	memcpy(copy.bytes, file.bytes, file.size);
	section_of(copy, name)->sh_offset = file.size;
	section_of(copy, name)->sh_size = size;
	return copy;
}

static void metadata_nested_millions_of_levels_deep_is_refused(void **state)
{
	const uint32_t size = 4 << 20;
	const char start[] = "AMDGPU\0\0\201\241x"; /* the owner, and a map with the key "x" */
	struct file file = with_larger(read_file(HANDMADE), ".note", size);
	Elf64_Nhdr *note = contents_of(file, ".note");

	(void)state;
	memset(note, '\221', size); /* an array of one element */
	*note = (Elf64_Nhdr){ sizeof("AMDGPU"), size - sizeof(*note) - 8, 32 };
	memcpy(note + 1, start, sizeof(start) - 1);
	assert_loading(file, file.size, "nested too deeply");
	free(file.bytes);
}

/* Each symbol is named by another tail of one long string: 400 GB of names in a file of 6 MB. */
static void names_over_1_gib_together_are_refused(void **state)
{
	const size_t length = 4 << 20, count = 100000;
	struct file named = with_larger(read_file(HANDMADE), ".strtab", length);
	struct file file = with_larger(named, ".symtab", count * sizeof(Elf64_Sym));
	Elf64_Sym *symbols = contents_of(file, ".symtab");

	(void)state;
	memset(contents_of(file, ".strtab"), 'n', length - 1);
	for (size_t i = 0; i < count; i++)
		symbols[i] = (Elf64_Sym){ i, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), .st_shndx = 1 };
	assert_loading(file, file.size, "limit of 1 GiB");
	free(file.bytes);
	free(named.bytes);
}

/*
 * The top bit passes unchanged through a 64-bit product. So with a hash that only multiplies and
 * shifts, whatever its seed, each pair of words has a twin that leaves the same state.
 */
static void names_that_are_made_to_collide_load_in_time(void **state)
{
	enum {
		PAIRS = 16,
		COUNT = 1 << PAIRS,
		NAME_SIZE = 16 * PAIRS + 1
	};
	struct file plain = read_file(HANDMADE);
	size_t old_names = section_of(plain, ".strtab")->sh_size;
	size_t old_symbols = section_of(plain, ".symtab")->sh_size;
	struct file named =
		with_larger(plain, ".strtab", (old_names + (size_t)COUNT * NAME_SIZE + 7) / 8 * 8);
	struct file file = with_larger(named, ".symtab", old_symbols + COUNT * sizeof(Elf64_Sym));
	uint8_t *names =
		memcpy(contents_of(file, ".strtab"), contents_of(plain, ".strtab"), old_names);
	Elf64_Sym *symbols =
		memcpy(contents_of(file, ".symtab"), contents_of(plain, ".symtab"), old_symbols);

	(void)state;
	free(named.bytes);
	for (size_t i = 0, at = old_names; i < COUNT; i++, at += NAME_SIZE) {
		uint8_t *pair = memset(names + at, 'n', NAME_SIZE - 1);

		for (size_t bits = i; bits; bits >>= 1, pair += 16)
			if (bits & 1)
				pair[7] = pair[11] = pair[15] = 'n' | 0x80;
		symbols[old_symbols / sizeof(*symbols) + i] =
			(Elf64_Sym){ at, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), .st_shndx = 1 };
	}
	assert_loading(file, file.size, NULL);
	free(file.bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_object_within_the_limit_but_over_the_cap_is_out_of_memory),
		cmocka_unit_test(a_code_object_over_4_gib_is_refused),
		cmocka_unit_test(a_hip_library_loads_up_to_64_gib),
		cmocka_unit_test(an_image_over_16_gib_is_refused),
		cmocka_unit_test(metadata_nested_millions_of_levels_deep_is_refused),
		cmocka_unit_test(names_over_1_gib_together_are_refused),
		cmocka_unit_test(names_that_are_made_to_collide_load_in_time),
	};

	return cmocka_run_group_tests(tests, open_gpu_and_set_caps, close_gpu);
}
