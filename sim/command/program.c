/*
 * Finds the program to run, and makes sure that the dynamic loader will start it: nothing can be
 * preloaded into a fully static program, which would go on to open the real /dev/kfd.
 */
#include "command/command.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool names_interpreter(int fd, const Elf64_Ehdr *header)
{
	for (unsigned i = 0; i < header->e_phnum; i++) {
		Elf64_Phdr segment;
		off_t offset = (off_t)(header->e_phoff + i * sizeof(segment));

		if (pread(fd, &segment, sizeof(segment), offset) != sizeof(segment))
			return false;
		if (segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

/* What is no 64-bit ELF file, a script for one, is left for exec to judge. */
static bool is_static(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	Elf64_Ehdr header;
	bool found;

	if (fd < 0)
		return false;
	found = read(fd, &header, sizeof(header)) == sizeof(header) &&
		memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
		header.e_ident[EI_CLASS] == ELFCLASS64 && !names_interpreter(fd, &header);
	close(fd);
	return found;
}

static const char *search_path(const char *name)
{
	static char path[PATH_MAX];
	const char *list = getenv("PATH");
	struct stat status;

	if (!list)
		list = "/usr/bin:/bin";
	do {
		int length = (int)strcspn(list, ":");

		snprintf(path, sizeof(path), "%.*s/%s", length ? length : 1, length ? list : ".",
			 name);
		if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path;
		list += length;
	} while (*list++);
	quit(EXIT_NOT_FOUND, "cannot run %s: it is not in PATH", name);
}

const char *program_find(const char *name)
{
	const char *path = strchr(name, '/') ? name : search_path(name);

	if (access(path, X_OK) != 0)
		quit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", path,
		     strerror(errno));
	if (is_static(path))
		quit(EXIT_CANNOT_RUN,
		     "cannot run %s: it is fully static, so it would bypass the simulator. "
		     "Link it with the shared C library",
		     path);
	return path;
}
