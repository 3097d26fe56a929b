/* Variables, paths, files and the clock, for tests. */
#include "support/environment.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

const char *required_variable(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		fail_test("%s is not set: run this test through ctest", name);
	return value;
}

struct path kernel_path(const char *target, const char *name)
{
	struct path path;
	int length = snprintf(path.text, sizeof(path.text), "%s/%s/%s.co",
			      required_variable("HSALITE_TEST_KERNELS"), target, name);

	assert_in_range(length, 1, sizeof(path.text) - 1);
	return path;
}

struct path program_path(const char *name)
{
	struct path path;
	int length = snprintf(path.text, sizeof(path.text), "%s/%s",
			      required_variable("HSALITE_TEST_BIN"), name);

	assert_in_range(length, 1, sizeof(path.text) - 1);
	return path;
}

/* Reads to the end without asking for a size, which the files of /proc do not have. */
struct file read_file(const char *path)
{
	struct file file = { 0 };
	FILE *source = fopen(path, "re");

	if (!source)
		fail_test("cannot read %s: %s", path, strerror(errno));
	FILE *copy = open_memstream(&file.bytes, &file.size);

	if (!copy)
		fail_test("no memory for %s", path);
	while (!feof(source) && !ferror(source)) {
		char block[4096];

		fwrite(block, 1, fread(block, 1, sizeof(block), source), copy);
	}
	assert_false(ferror(source));
	fclose(source);
	assert_int_equal(fclose(copy), 0);
	return file;
}

bool under_sanitizer(void)
{
	return getenv("HSALITE_TEST_SANITIZER") != NULL;
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
