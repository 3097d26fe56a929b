/*
 * The module with which `hsalite exec` notices another HSA runtime in a process.
 *
 * It looks when the process starts, closes a library, and ends. Standing in for dlopen() would make
 * this module the caller, whose RUNPATH is searched; LD_AUDIT would break large static TLS.
 */
#include "tools/exec/watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "loader/error.h"

static char our_path[PATH_MAX];
static struct stat ours;
static atomic_flag has_warned = ATOMIC_FLAG_INIT;

/* The path may lead through a temporary link that is gone by now. */
static bool is_ours(const char *path)
{
	struct stat file;

	return !strcmp(path, our_path) ||
	       (stat(path, &file) == 0 && file.st_dev == ours.st_dev && file.st_ino == ours.st_ino);
}

static int warn_of_other_runtime(struct dl_phdr_info *library, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	/* Python's wheels add a hash to the name. */
	if (strncmp(basename(library->dlpi_name), RUNTIME_STEM, strlen(RUNTIME_STEM)) != 0 ||
	    !our_path[0] || is_ours(library->dlpi_name))
		return 0;
	if (!atomic_flag_test_and_set(&has_warned))
		fprintf(stderr,
			"hsalite: %s has loaded another runtime, %s, and what it calls there does not "
			"run on hsalite. Have it open " RUNTIME_SONAME " without a path\n",
			escape(program_invocation_short_name).text,
			escape(library->dlpi_name).text);
	return 1;
}

__attribute__((destructor)) static void look(void)
{
	dl_iterate_phdr(warn_of_other_runtime, NULL);
}

__attribute__((constructor)) static void start(void)
{
	Dl_info module;

	if (!dladdr(&ours, &module))
		return;
	snprintf(our_path, sizeof(our_path), "%.*s" RUNTIME_SONAME,
		 (int)(basename(module.dli_fname) - module.dli_fname), module.dli_fname);
	stat(our_path, &ours);
	look();
}

__attribute__((visibility("default"))) int dlclose(void *handle)
{
	int (*next)(void *handle) = dlsym(RTLD_NEXT, "dlclose");

	look();
	return next(handle);
}
