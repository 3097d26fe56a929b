/* System calls are made directly, since the hooks of libc/ may want a lock that the caller has. */
#include "program/list.h"

#include "isa/dispatch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define MOST_ENTRIES (1 << 20) /* ends a list that has become a circle */
#define MOST_TRIES 1000
#define TEXT_STEP 256 /* divides every page size */

bool peek(uint64_t address, void *to, size_t size)
{
	const struct iovec local = { to, size }, remote = { (void *)address, size };

	return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static bool peek_text(uint64_t address, char *to, size_t room)
{
	for (size_t done = 0, step; done + TEXT_STEP <= room; done += step) {
		step = TEXT_STEP - (address + done) % TEXT_STEP;
		if (!peek(address + done, to + done, step))
			return false;
		if (memchr(to + done, 0, step))
			return true;
	}
	return false;
}

/* False if the list was being changed. An entry's link back shows that it is still in its place. */
static bool walk_list(uint64_t r_debug, uint64_t address, struct link_map *best)
{
	struct r_debug head;
	struct link_map entry;
	const struct link_map *previous = NULL, *next;

	*best = (struct link_map){ 0 };
	if (!peek(r_debug, &head, sizeof(head)))
		return true;
	next = head.r_map;
	for (unsigned count = 0; next && count < MOST_ENTRIES; count++) {
		if (!peek((uintptr_t)next, &entry, sizeof(entry)) || entry.l_prev != previous)
			return false;
		if (entry.l_addr <= address && entry.l_addr >= best->l_addr)
			*best = entry;
		previous = next;
		next = entry.l_next;
	}
	return true;
}

bool list_find(uint64_t r_debug, uint64_t address, struct listed_code *found)
{
	struct link_map best;

	for (unsigned tries = 0; !walk_list(r_debug, address, &best) && tries < MOST_TRIES; tries++)
		give_way();
	found->load_delta = best.l_addr;
	return best.l_name && peek_text((uintptr_t)best.l_name, found->uri, sizeof(found->uri));
}

struct file_bytes bytes_of_file(const char *path)
{
	const int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const long size = fd < 0 ? 0 : syscall(SYS_lseek, fd, 0L, SEEK_END);
	const long start = size <= 0 ? -1
				     : syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
					       MAP_PRIVATE | MAP_NORESERVE, fd, 0L);

	if (fd >= 0)
		close(fd);
	return start == -1 ? (struct file_bytes){ 0 } : (struct file_bytes){ (void *)start, size };
}

static uint64_t parameter_of(const char *parameters, const char *name)
{
	const char *found = strstr(parameters, name);

	return found ? strtoull(found + strlen(name), NULL, 0) : 0;
}

static void decode_path(const char *text, const char *end, char path[PATH_MAX])
{
	size_t length = 0;

	while (text < end && length < PATH_MAX - 1) {
		if (*text == '%' && end - text >= 3) {
			path[length++] = (char)strtoul((char[]){ text[1], text[2], 0 }, NULL, 16);
			text += 3;
		} else {
			path[length++] = *text++;
		}
	}
	path[length] = 0;
}

struct file_bytes bytes_of_uri(const char *uri)
{
	static const char file_scheme[] = "file://";
	const char *parameters = uri + strcspn(uri, "#?");
	const uint64_t offset = parameter_of(parameters, "offset=");
	struct file_bytes bytes = { NULL, parameter_of(parameters, "size=") };
	char path[PATH_MAX];

	if (strncmp(uri, file_scheme, strlen(file_scheme)) != 0) {
		bytes.start = bytes.size ? malloc(bytes.size) : NULL;
		if (bytes.start && !peek(offset, bytes.start, bytes.size)) {
			free(bytes.start);
			bytes.start = NULL;
		}
		return bytes;
	}
	decode_path(uri + strlen(file_scheme), parameters, path);

	const struct file_bytes whole = bytes_of_file(path);

	if (offset < whole.size && bytes.size <= whole.size - offset) {
		bytes.start = (char *)whole.start + offset;
		bytes.size = bytes.size ? bytes.size : whole.size - offset;
	}
	return bytes;
}
