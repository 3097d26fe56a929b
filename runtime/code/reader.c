/* Reads code objects from files and from memory. */
#include "runtime/code/reader.h"

#include <errno.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kfd/driver.h"
#include "kfd/memory.h"
#include "loader/code_object.h"
#include "loader/source.h"
#include "runtime/base/api.h"
#include "runtime/code/uri.h"

/* From this size on, the faults on fresh pages cost more than all else in a load. */
#define BULK_SIZE ((size_t)1 << 20)
#define MAX_BULK_WASTE (KFD_LARGE_PAGE_SIZE / 8)

static struct registry readers = REGISTRY_INIT;

/* The end gets a large page only if that wastes little. It could nearly double a small object. */
static size_t bulk_room(size_t size)
{
	size_t in_large_pages = round_up(size, KFD_LARGE_PAGE_SIZE);

	return in_large_pages - size <= MAX_BULK_WASTE ? in_large_pages
						       : round_up(size, (size_t)getpagesize());
}

void *bulk_allocate(size_t size)
{
	if (size < BULK_SIZE)
		return calloc(1, size + 1); /* an empty file is the loader's to explain */

	size_t room = bulk_room(size);
	char *start = mmap(NULL, room + KFD_LARGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return NULL;

	/* Linux gives a large page only to a range that is aligned to one. */
	size_t slack = -(uintptr_t)start % KFD_LARGE_PAGE_SIZE;

	if (slack)
		munmap(start, slack);
	munmap(start + slack + room, KFD_LARGE_PAGE_SIZE - slack);
	madvise(start + slack, room, MADV_HUGEPAGE);
	return start + slack;
}

void bulk_free(void *bytes, size_t size)
{
	if (bytes && size >= BULK_SIZE)
		munmap(bytes, bulk_room(size));
	else
		free(bytes);
}

static void free_reader(struct reader *reader)
{
	free(reader->uri);
	bulk_free(reader->bytes, reader->size);
	free(reader);
}

void reader_release(struct reader *reader)
{
	if (reader && --reader->references == 0)
		free_reader(reader);
}

static hsa_status_t reader_create(const char *name, size_t size, struct reader **result)
{
	struct loader_error error;

	if (!code_object_check_size(size, &error))
		return as_failure(fail_to_load(escape(name).text, &error));

	struct reader *reader = malloc(sizeof(*reader));
	void *bytes = reader ? bulk_allocate(size) : NULL;

	if (!bytes) {
		free(reader);
		return fail_for_memory("read a code object");
	}
	*reader = (struct reader){
		.references = 1, .bytes = bytes, .size = size, .name = escape(name)
	};
	*result = reader;
	return HSA_STATUS_SUCCESS;
}

/* Takes the URI, which is NULL if there was no memory for it. */
static hsa_status_t reader_set_origin(struct reader *reader, const void *origin, char *uri)
{
	reader->origin = origin;
	reader->uri = uri;
	if (uri)
		return HSA_STATUS_SUCCESS;
	free_reader(reader);
	return fail_for_memory("read a code object");
}

hsa_status_t reader_from_memory(const void *bytes, size_t size, struct reader **result)
{
	struct reader *reader;

	TRY(reader_create("the code object", size, &reader));
	memcpy(reader->bytes, bytes, size);
	TRY(reader_set_origin(reader, bytes, uri_of_memory(bytes, size)));
	*result = reader;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t fail_to_read(const char *name, const char *why)
{
	return fail(HSA_STATUS_ERROR_INVALID_FILE, "cannot read %s: %s", escape(name).text, why);
}

hsa_status_t reader_from_file(int fd, const char *name, uint64_t offset, size_t size,
			      struct reader **result)
{
	char link[40], path[PATH_MAX] = "";
	struct stat file;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	bool has_path = readlink(link, path, sizeof(path) - 1) > 0;

	if (!name)
		name = has_path ? path : link;
	if (fstat(fd, &file) != 0)
		return fail_to_read(name, strerror(errno));
	if (!S_ISREG(file.st_mode))
		return fail_to_read(name, "it is not a regular file\nName a code object on disk");
	if (offset > (uint64_t)file.st_size || size > (uint64_t)file.st_size - offset)
		return fail(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
			    "cannot read %zu bytes at offset %" PRIu64 " of %s: it has only %lld",
			    size, offset, escape(name).text, (long long)file.st_size);

	bool is_excerpt = offset || size;
	struct reader *reader;

	TRY(reader_create(name, size ? size : (uint64_t)file.st_size - offset, &reader));

	const char *problem = read_exactly(fd, offset, reader->bytes, reader->size);

	if (problem) {
		free_reader(reader);
		return fail_to_read(name, problem);
	}
	*result = reader;
	/* A debugger cannot open a file that has been deleted, or that never had a name. */
	if (!has_path || !file.st_nlink)
		return reader_set_origin(reader, reader->bytes,
					 uri_of_memory(reader->bytes, reader->size));
	return reader_set_origin(reader, reader->bytes,
				 uri_of_file(path, offset, is_excerpt ? reader->size : 0));
}

/*
 * Not through SVM, which would leave the pages on the GPU, where each fork would stop its queues.
 */
const void *reader_lock(const struct reader *reader, const struct kfd_device *device,
			struct kfd_buffer *alias)
{
	size_t offset = (uintptr_t)reader->bytes % kfd_page_size();
	struct kfd_buffer_request request = {
		.device = device,
		.size = offset + reader->size,
		.flags = KFD_ALLOC_USERPTR,
		.map_on = device->bit,
		.host_pages = (char *)reader->bytes - offset,
	};

	*alias = (struct kfd_buffer){ 0 };
	if (reader->size < BULK_SIZE || kfd_buffer_create(alias, &request))
		return NULL;
	return (char *)alias->address + offset;
}

struct reader *reader_from_handle(hsa_code_object_reader_t handle)
{
	return registry_find(&readers, handle.handle);
}

static hsa_status_t hand_out(struct reader *reader, hsa_code_object_reader_t *handle)
{
	if (!registry_add(&readers, &reader->handle, reader, 1)) {
		free_reader(reader);
		return fail_for_memory("read a code object");
	}
	handle->handle = (uintptr_t)reader;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
						       hsa_code_object_reader_t *code_object_reader)
{
	struct reader *reader;

	REQUIRE_INIT();
	REQUIRE_POINTER(code_object);
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE_POINTER(code_object_reader);
	TRY(reader_from_memory(code_object, size, &reader));
	return hand_out(reader, code_object_reader);
}

static hsa_status_t open_file(int fd, size_t offset, size_t size, hsa_code_object_reader_t *handle)
{
	struct reader *reader;

	TRY(reader_from_file(fd, NULL, offset, size, &reader));
	return hand_out(reader, handle);
}

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file,
						     hsa_code_object_reader_t *code_object_reader)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(code_object_reader);
	return open_file(file, 0, 0, code_object_reader);
}

hsa_status_t hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
	hsa_file_t file, size_t offset, size_t size, hsa_code_object_reader_t *code_object_reader)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(code_object_reader);
	if (size == 0)
		return fail(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
			    "cannot read a code object of 0 bytes\nGive its size");
	return open_file(file, offset, size, code_object_reader);
}

static void reader_destroy(struct reader *reader)
{
	registry_remove(&readers, &reader->handle);
	reader_release(reader);
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader)
{
	struct reader *reader = reader_from_handle(code_object_reader);

	REQUIRE_HANDLE(reader, CODE_OBJECT_READER, "code_object_reader");
	reader_destroy(reader);
	return HSA_STATUS_SUCCESS;
}

void readers_destroy_all(void)
{
	for (struct reader *reader; (reader = registry_any(&readers));)
		reader_destroy(reader);
}
