/* A file is read and never mapped: a mapping raises SIGBUS once the file has been truncated. */
#include "loader/source.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "loader/internal.h"

const char *read_exactly(int fd, uint64_t offset, void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t length = TEMP_FAILURE_RETRY(
			pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done)));

		if (length <= 0)
			return length ? strerror(errno) : "it became shorter while it was read";
		done += (size_t)length;
	}
	return NULL;
}

const uint8_t *extent_peek(struct extent extent, size_t size)
{
	struct source *source = extent.source;

	if (size > extent.size || size > SOURCE_MAX_READ || source->problem)
		return NULL;
	if (source->bytes)
		return source->bytes + extent.offset;
	if (!range_fits(extent.offset - source->buffered_offset, size, source->buffered_size)) {
		source->buffered_offset = extent.offset;
		source->buffered_size =
			extent.size < SOURCE_MAX_READ ? extent.size : SOURCE_MAX_READ;
		source->problem = read_exactly(source->fd, extent.offset, source->buffer,
					       source->buffered_size);
	}
	return source->problem ? NULL : source->buffer + (extent.offset - source->buffered_offset);
}

bool extent_take(struct extent *rest, void *copy, uint64_t size)
{
	const uint8_t *bytes = copy ? extent_peek(*rest, size) : NULL;

	if (size > rest->size || (copy && !bytes))
		return false;
	if (copy)
		memcpy(copy, bytes, size);
	rest->offset += size;
	rest->size -= size;
	return true;
}
