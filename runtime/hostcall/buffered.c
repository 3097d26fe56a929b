/*
 * Reads the records of buffered printf. Their layouts, and those of the formats in the metadata,
 * are from LLVM: AMDGPUEmitPrintf.cpp for HIP, and AMDGPUPrintfRuntimeBinding.cpp for OpenCL.
 */
#include "runtime/hostcall/buffered.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/api.h"
#include "runtime/blit/blit.h"

/*
 * A record that does not fit is dropped without a trace. So the kernel is told of more room than
 * the user asked for, and a buffer that is used beyond that size has overflowed, or was about to.
 */
#define SPARE_ROOM ((size_t)64 << 10)

struct printf_buffer {
	uint32_t used, capacity;
	char records[];
};

/* A HIP record's first word. The rest of it is the record's length. */
#define TO_STDERR 1U
#define HAS_CONSTANT_FORMAT 2U
#define LENGTH_SHIFT 2
#define HIP_FORMAT_PREFIX "0:0:"

#define MAX_OPENCL_ARGUMENTS 256

/*
 * Lanes reserve their records with an atomic. Where that cannot cross the bus, the buffer has to be
 * in VRAM. Otherwise it is uncached host memory, so that the text survives a memory fault.
 */
static bool is_in_vram(const hsalite_services *services)
{
	return !has_host_atomics(services->gpu);
}

/* Zeros the records that were used, and writes the header. */
static hsa_status_t empty(const hsalite_services *services, size_t used)
{
	struct printf_buffer *buffer = services->printf_buffer.address;
	struct printf_buffer header = { 0, (uint32_t)services->printf_capacity };

	if (!is_in_vram(services)) {
		memset(buffer->records, 0, used);
		*buffer = header;
		return HSA_STATUS_SUCCESS;
	}
	TRY(blit_fill(services->gpu, buffer->records, 0, round_up(used, 4) / 4));
	return blit_write(services->gpu, buffer, &header, sizeof(header));
}

hsa_status_t buffered_prepare(hsalite_services *services, const struct metadata *formats)
{
	struct kfd_buffer *memory = &services->printf_buffer;
	size_t capacity = services->printf_size + SPARE_ROOM;
	uint32_t flags =
		is_in_vram(services) ? KFD_ALLOC_VRAM : KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT;

	if (services->printing)
		return fail(
			HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			"the printf buffer holds another dispatch's output. Wait for that one, and call "
			"hsalite_services_finish");
	if (services->printf_capacity != capacity) {
		kfd_buffer_destroy(memory);
		services->printf_capacity = 0;
		if (kfd_buffer_create_on(memory, services->gpu->device,
					 sizeof(struct printf_buffer) + capacity, flags))
			return fail(
				HSA_STATUS_ERROR_OUT_OF_RESOURCES,
				"there is no memory for its printf buffer: %s. Make that smaller",
				kfd_error());
		services->printf_capacity = capacity;
		TRY(empty(services, is_in_vram(services) ? capacity : 0));
	}
	services->printing = formats;
	return HSA_STATUS_SUCCESS;
}

/* Returns what follows "PREFIX NUMBER SEPARATOR" in the format that has the key as that number. */
static const char *find_format(const struct metadata *formats, const char *prefix, int base,
			       uint64_t key)
{
	for (size_t i = 0; i < formats->printf_format_count; i++) {
		const char *entry = formats->printf_formats[i];
		char *end;

		if (!strncmp(entry, prefix, strlen(prefix)) &&
		    strtoull(entry + strlen(prefix), &end, base) == key && *end)
			return end + 1;
	}
	return NULL;
}

struct reading {
	hsalite_services *services;
	const struct metadata *formats;
	struct text_buffer text;
};

/* These two print the record that begins with `word`, and return its length; or 0 if it is none. */

/* Its format is "0:0:HASH,TEXT", or travels in the record. */
static size_t print_hip_record(struct reading *reading, uint32_t word, const char *rest,
			       size_t room)
{
	size_t size = (word >> LENGTH_SHIFT) - sizeof(word), skip = sizeof(uint64_t);
	const char *format = rest;
	uint64_t hash;

	if (size > room || size < skip)
		return 0;
	if (word & HAS_CONSTANT_FORMAT) {
		memcpy(&hash, rest, sizeof(hash));
		format = find_format(reading->formats, HIP_FORMAT_PREFIX, 16, hash);
	} else {
		skip = round_up(strnlen(rest, size) + 1, sizeof(uint64_t));
	}
	if (!format || skip > size)
		return 0;

	int result = format_arguments(&reading->text, format, rest + skip, size - skip);

	services_print(reading->services, word & TO_STDERR ? STDERR_FILENO : STDOUT_FILENO,
		       &reading->text, result);
	return sizeof(word) + size;
}

/* The compiler writes control characters as in C, and a colon as \72. Free the result. */
static char *unescape(const char *text)
{
	static const char letters[] = "abfnrv", characters[] = "\a\b\f\n\r\v";
	char *plain = malloc(strlen(text) + 1), *end = plain;

	for (; plain && *text; text++) {
		const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
		bool is_colon = !strncmp(text, "\\72", 3);

		*end++ = (char)(letter ? characters[letter - letters] : is_colon ? ':' : *text);
		text += letter ? 1 : is_colon ? 2 : 0;
	}
	if (plain)
		*end = '\0';
	return plain;
}

/* Reads "NUMBER:". Returns false, and stays where it is, for anything else. */
static bool take_field(const char **cursor, uint32_t *field)
{
	char *end;
	unsigned long value = strtoul(*cursor, &end, 10);

	*field = (uint32_t)value;
	if (*end != ':' || value > UINT32_MAX)
		return false;
	*cursor = end + 1;
	return true;
}

/* Its format is "ID:COUNT:SIZE:...:TEXT", with a size for each argument. */
static size_t print_opencl_record(struct reading *reading, uint32_t word, const char *rest,
				  size_t room)
{
	const char *entry = find_format(reading->formats, "", 10, word);
	uint32_t count, sizes[MAX_OPENCL_ARGUMENTS];
	size_t size = 0;

	if (!entry || !take_field(&entry, &count) || count > MAX_OPENCL_ARGUMENTS)
		return 0;
	for (uint32_t i = 0; i < count; size += sizes[i++])
		if (!take_field(&entry, &sizes[i]))
			return 0;
	if (size > room)
		return 0;

	char *format = unescape(entry);
	int result = format ? format_opencl_arguments(&reading->text, format, rest, sizes, count)
			    : FORMAT_NO_MEMORY;

	services_print(reading->services, STDOUT_FILENO, &reading->text, result);
	free(format);
	return sizeof(word) + size;
}

/* A lane that died after reserving its record has left zeros, which are passed over. */
static hsa_status_t print_records(struct reading *reading, const char *records, size_t used)
{
	bool is_hip = !strncmp(reading->formats->printf_formats[0], HIP_FORMAT_PREFIX,
			       strlen(HIP_FORMAT_PREFIX));
	uint32_t word;

	for (size_t at = 0, length; at + sizeof(word) <= used; at += length) {
		size_t room = used - at - sizeof(word);

		memcpy(&word, records + at, sizeof(word));
		reading->text.length = 0;
		length = sizeof(word);
		if (word)
			length = (is_hip ? print_hip_record : print_opencl_record)(
				reading, word, records + at + sizeof(word), room);
		if (!length)
			return fail(
				HSA_STATUS_ERROR,
				"its printf buffer is corrupt from byte %zu on. Look for a wild store",
				at);
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t print_from_vram(struct reading *reading, const char *records, size_t used)
{
	char *copy = malloc(used + 1);
	hsa_status_t status = copy ? blit_read(reading->services->gpu, copy, records, used)
				   : fail_for_memory("read the printf buffer");

	if (copy && status == HSA_STATUS_SUCCESS)
		status = print_records(reading, copy, used);
	free(copy);
	return status;
}

hsa_status_t buffered_print(hsalite_services *services, const struct metadata *formats)
{
	struct printf_buffer *buffer = services->printf_buffer.address;
	struct reading reading = { .services = services, .formats = formats };
	size_t asked_for = services->printf_capacity - SPARE_ROOM;
	uint32_t reserved;

	if (is_in_vram(services))
		TRY(blit_read(services->gpu, &reserved, &buffer->used, sizeof(reserved)));
	else
		reserved = buffer->used;

	size_t used = smaller(reserved, services->printf_capacity);
	hsa_status_t status = (is_in_vram(services) ? print_from_vram : print_records)(
		&reading, buffer->records, used);

	free(reading.text.data);
	TRY(empty(services, used));
	if (status == HSA_STATUS_SUCCESS && used > asked_for)
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"its printf buffer of %zu bytes overflowed, so lines may be missing. Print less, or "
			"set HSALITE_PRINTF_BUFFER to more bytes",
			asked_for);
	return status;
}
