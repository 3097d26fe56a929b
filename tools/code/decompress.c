/* Compressed bundles, as `clang --offload-compress` makes them (clang, ClangOffloadBundler.rst). */
#include "tools/code/decompress.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "tools/command.h"

#define REBUILD "Rebuild it without --offload-compress"

struct header_start {
	char magic[sizeof(COMPRESSED_BUNDLE_MAGIC) - 1];
	uint16_t version;
	uint16_t method;
};

/* Next come the two sizes, so many bytes wide, and then a hash. */
static const struct layout {
	size_t total_size, plain_size;
} layouts[] = { [1] = { 0, 4 }, [2] = { 4, 4 }, [3] = { 8, 8 } };

#define HASH_SIZE 8

/* Fills all of `plain` from the start of `packed`. Returns the bytes that it has used, or 0. */
typedef size_t decompressor(struct span packed, void *plain, size_t plain_size);

#ifdef HAVE_ZLIB
static size_t with_zlib(struct span packed, void *plain, size_t plain_size)
{
	uLong used = packed.size, made = plain_size;

	return uncompress2(plain, &made, packed.bytes, &used) == Z_OK && made == plain_size ? used
											    : 0;
}
#else
#define with_zlib NULL
#endif

#ifdef HAVE_ZSTD
static size_t with_zstd(struct span packed, void *plain, size_t plain_size)
{
	size_t used = ZSTD_findFrameCompressedSize(packed.bytes, packed.size);

	if (ZSTD_isError(used))
		return 0;
	return ZSTD_decompress(plain, plain_size, packed.bytes, used) == plain_size ? used : 0;
}
#else
#define with_zstd NULL
#endif

static const struct method {
	const char *name;
	decompressor *decompress;
} methods[] = { { "zlib", with_zlib }, { "zstd", with_zstd } };

PRINTF_LIKE(2) static void refuse(struct loader_error *error, const char *format, ...)
{
	va_list arguments;

	error->reason = LOADER_INVALID_OBJECT;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}

static bool refuse_as_damaged(struct loader_error *error)
{
	refuse(error, "its compressed bundle is truncated or damaged. Build or copy it again");
	return false;
}

/* Moves past the header. The stream tells where it ends, so the total size is not needed. */
static bool read_header(struct span *rest, struct header_start *start, uint64_t *plain_size,
			struct loader_error *error)
{
	if (rest->size < sizeof(*start))
		return refuse_as_damaged(error);
	memcpy(start, rest->bytes, sizeof(*start));
	if (!start->version || start->version >= COUNT_OF(layouts) ||
	    start->method >= COUNT_OF(methods)) {
		refuse(error,
		       "it is compressed in an unknown way (version %u, method %u). " REBUILD,
		       start->version, start->method);
		return false;
	}

	const struct layout *layout = &layouts[start->version];
	size_t size = sizeof(*start) + layout->total_size + layout->plain_size + HASH_SIZE;

	if (rest->size < size)
		return refuse_as_damaged(error);
	memcpy(plain_size, rest->bytes + sizeof(*start) + layout->total_size, layout->plain_size);
	*rest = (struct span){ rest->bytes + size, rest->size - size };
	return true;
}

static void *add_block(struct expansions *expansions, size_t size)
{
	expansions->blocks = resize(expansions->blocks, expansions->count + 1, sizeof(void *));
	expansions->total_size += size;
	return expansions->blocks[expansions->count++] = allocate(size, 1);
}

bool expand_bundle(void *context, struct span *rest, struct span *plain, struct loader_error *error)
{
	struct expansions *expansions = context;
	struct header_start start;
	uint64_t size = 0;

	if (!read_header(rest, &start, &size, error))
		return false;

	const struct method *method = &methods[start.method];

	if (!method->decompress) {
		refuse(error,
		       "it is compressed with %s, which was missing when hsalite was built. " REBUILD
		       ", or install %s's headers and build hsalite again",
		       method->name, method->name);
		return false;
	}
	if (size > ((uint64_t)MAX_EXPANDED_GIB << 30) - expansions->total_size) {
		refuse(error,
		       "it would take more than %d GiB when decompressed. Build it for fewer targets",
		       MAX_EXPANDED_GIB);
		return false;
	}

	void *block = add_block(expansions, size);
	size_t used = method->decompress(*rest, block, size);

	*plain = (struct span){ block, size };
	*rest = (struct span){ rest->bytes + used, rest->size - used };
	return used || refuse_as_damaged(error);
}

void expansions_free(struct expansions *expansions)
{
	while (expansions->count)
		free(expansions->blocks[--expansions->count]);
	free(expansions->blocks);
}
