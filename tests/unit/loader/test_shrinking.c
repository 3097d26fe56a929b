/* A file that is truncated while it is being loaded gives a status. */
#include <dlfcn.h>
#include <hsalite/launch.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

/* The file loses its end just after the library has asked for its size for the nth time. */
static struct {
	int fd;
	ino_t inode;
	unsigned looks_left;
	off_t new_size;
} victim;

int fstat(int fd, struct stat *file)
{
	__typeof__(fstat) *real = dlsym(RTLD_NEXT, "fstat");
	int result = real(fd, file);

	if (result != 0 || file->st_ino != victim.inode || !S_ISREG(file->st_mode) ||
	    !victim.looks_left)
		return result;
	if (--victim.looks_left == 0)
		assert_int_equal(ftruncate(victim.fd, victim.new_size), 0);
	return result;
}

static hsa_status_t load_shrinking(hsalite_gpu *gpu, struct file file, unsigned look,
				   off_t new_size)
{
	hsalite_module *module;
	struct stat facts;
	char path[32];

	victim.fd = memfd_create("shrinking", 0);
	assert_int_equal(write(victim.fd, file.bytes, file.size), file.size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", victim.fd);
	assert_int_equal(stat(path, &facts), 0);
	victim.inode = facts.st_ino;
	victim.looks_left = look;
	victim.new_size = new_size;

	hsa_status_t status = hsalite_module_load_file(gpu, path, &module);

	assert_int_equal(victim.looks_left, 0);
	hsalite_module_unload(module);
	close(victim.fd);
	return status;
}

static void a_file_that_shrinks_at_any_stage_is_refused(void **state)
{
	static const char *const names[] = { HANDMADE, "loader/single.hipfb",
					     "loader/one-bundle.so" };
	hsalite_gpu *gpu;

	(void)state;
	assert_int_equal(hsalite_gpu_open(0, &gpu), HSA_STATUS_SUCCESS);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct file file = read_file(names[i]);

		assert_int_equal(load_shrinking(gpu, file, 0, 0), HSA_STATUS_SUCCESS);
		for (unsigned look = 1; look <= 2; look++) {
			assert_int_not_equal(load_shrinking(gpu, file, look, 0),
					     HSA_STATUS_SUCCESS);
			assert_int_not_equal(load_shrinking(gpu, file, look, 200),
					     HSA_STATUS_SUCCESS);
		}
		assert_int_equal(load_shrinking(gpu, file, 1, 0), HSA_STATUS_ERROR_INVALID_FILE);
		assert_contains(hsalite_last_error(), "became shorter");
	}
	hsalite_gpu_close(gpu);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_that_shrinks_at_any_stage_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
