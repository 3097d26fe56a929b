/* Compressed bundles, as `clang --offload-compress` makes them (clang, ClangOffloadBundler.rst). */
#include "tools/code/decompress.h"

#include <stdlib.h>
#include <string.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "tools/command.h"
#include "tools/report.h"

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

#define refuse(error, ...) loader_set_error(error, LOADER_INVALID_OBJECT, __VA_ARGS__)

static bool refuse_as_damaged(struct loader_error *error)
{
	refuse(error, "its compressed bundle is truncated or damaged. Build or copy it again");
	return false;
}

struct header {
	const struct method *method;
	size_t size;
	uint64_t total_size; /* with the header; 0 in version 1 */
	uint64_t plain_size;
};

static bool read_header(struct span bundle, struct header *header, struct loader_error *error)
{
	struct header_start start;

	if (bundle.size < sizeof(start))
		return refuse_as_damaged(error);
	memcpy(&start, bundle.bytes, sizeof(start));
	if (!start.version || start.version >= COUNT_OF(layouts) ||
	    start.method >= COUNT_OF(methods)) {
		refuse(error,
		       "it is compressed in an unknown way (version %u, method %u). " REBUILD,
		       start.version, start.method);
		return false;
	}

	const struct layout *layout = &layouts[start.version];
	const uint8_t *sizes = bundle.bytes + sizeof(start);

	*header = (struct header){
		&methods[start.method],
		.size = sizeof(start) + layout->total_size + layout->plain_size + HASH_SIZE,
	};
	if (bundle.size < header->size)
		return refuse_as_damaged(error);
	memcpy(&header->total_size, sizes, layout->total_size);
	memcpy(&header->plain_size, sizes + layout->total_size, layout->plain_size);
	return true;
}

static struct span skip(struct span span, size_t size)
{
	return (struct span){ span.bytes + size, span.size - size };
}

/* Whether a bundle fits beside the `used` bytes of those before it, which did. */
static bool check_limits(uint64_t size, uint64_t used, uint64_t packed_size,
			 struct loader_error *error)
{
	if (size > MAX_EXPANDED_SIZE - used)
		refuse(error,
		       "it would take more than %s when decompressed. Build it for fewer targets",
		       size_text(MAX_EXPANDED_SIZE).text);
	else if (used + size > EXEMPT_EXPANDED_SIZE &&
		 used + size > packed_size * MAX_EXPANSION_RATIO)
		refuse(error,
		       "its %s would grow to %s when decompressed, which is over %d times as much. "
		       "If you trust its source, rebuild it without --offload-compress",
		       size_text(packed_size).text, size_text(used + size).text,
		       MAX_EXPANSION_RATIO);
	else
		return true;
	return false;
}

/* Adds up the sizes ahead, as far as the headers lead, so that a refusal comes before the work. */
static bool check_sizes_ahead(struct span all, struct loader_error *error)
{
	const size_t magic_size = strlen(COMPRESSED_BUNDLE_MAGIC);
	struct span rest = all;
	struct header header;
	uint64_t used = 0;

	while (rest.size >= magic_size &&
	       !memcmp(rest.bytes, COMPRESSED_BUNDLE_MAGIC, magic_size)) {
		if (!read_header(rest, &header, error) ||
		    !check_limits(header.plain_size, used, all.size, error))
			return false;
		if (header.total_size < header.size || header.total_size > rest.size)
			break;
		used += header.plain_size;
		rest = skip(rest, header.total_size);
		while (rest.size && rest.bytes[0] == 0) /* the linker's padding */
			rest = skip(rest, 1);
	}
	return true;
}

static void *add_block(struct expansions *expansions, size_t size, struct loader_error *error)
{
	void *block = malloc(size ? size : 1);

	if (!block) {
		refuse(error, "there is no memory to decompress %s of it, as %s",
		       size_text(size).text, explain_memory_limit());
		return NULL;
	}
	expansions->blocks = resize(expansions->blocks, expansions->count + 1, sizeof(void *));
	expansions->total_size += size;
	return expansions->blocks[expansions->count++] = block;
}

bool expand_bundle(void *context, struct span *rest, struct span *plain, struct loader_error *error)
{
	struct expansions *expansions = context;
	struct header header;

	if (!expansions->packed_size) {
		expansions->packed_size = rest->size;
		if (!check_sizes_ahead(*rest, error))
			return false;
	}
	if (!read_header(*rest, &header, error) ||
	    !check_limits(header.plain_size, expansions->total_size, expansions->packed_size,
			  error))
		return false;
	if (!header.method->decompress) {
		refuse(error,
		       "it is compressed with %s, which was missing when hsalite was built. " REBUILD
		       ", or install %s's headers and build hsalite again",
		       header.method->name, header.method->name);
		return false;
	}

	void *block = add_block(expansions, header.plain_size, error);

	if (!block)
		return false;

	/* The stream tells where it ends, which the header of version 1 does not. */
	size_t used = header.method->decompress(skip(*rest, header.size), block, header.plain_size);

	*plain = (struct span){ block, header.plain_size };
	*rest = skip(*rest, header.size + used);
	return used || refuse_as_damaged(error);
}

void expansions_free(struct expansions *expansions)
{
	while (expansions->count)
		free(expansions->blocks[--expansions->count]);
	free(expansions->blocks);
}
