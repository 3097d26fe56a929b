/*
 * Reads the records of buffered printf. Their layouts, and those of the formats in the metadata,
 * are from LLVM: AMDGPUEmitPrintf.cpp for HIP, and AMDGPUPrintfRuntimeBinding.cpp for OpenCL.
 */
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/hostcall/buffered.h"

/* A HIP record's first word. The rest of it is the record's length. */
#define TO_STDERR 1U
#define HAS_CONSTANT_FORMAT 2U
#define LENGTH_SHIFT 2
#define HIP_FORMAT_PREFIX "0:0:"

#define MAX_OPENCL_ARGUMENTS 256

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

static void end_reading(struct reading *reading)
{
	free(reading->text.data);
}

/* These two print the record that begins with `word`, and return its length; or 0 if it is none. */

/* Its format is "0:0:HASH,TEXT", or travels in the record. */
static size_t print_hip_record(struct reading *reading, uint32_t word, const char *rest,
			       size_t room)
{
	size_t size = (word >> LENGTH_SHIFT) - sizeof(word), skip = 0;
	const char *format = NULL;
	uint64_t hash;

	if (size > room || size < sizeof(hash))
		return 0;
	memcpy(&hash, rest, sizeof(hash));
	if (word & HAS_CONSTANT_FORMAT) {
		format = find_format(reading->formats, HIP_FORMAT_PREFIX, 16, hash);
		skip = sizeof(hash);
		if (!format) /* a hash of 0 is from a lane that died before it wrote one */
			return hash ? 0 : sizeof(word) + size;
	}
	services_print(reading->services, word & TO_STDERR ? STDERR_FILENO : STDOUT_FILENO,
		       &reading->text,
		       format_hip(&reading->text, format, rest + skip, size - skip));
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

/*
 * Its format is "ID:COUNT:SIZE:...:TEXT". The count is of the call's arguments, but only those for
 * which the compiler found a conversion are stored and have a size.
 */
static size_t print_opencl_record(struct reading *reading, uint32_t word, const char *rest,
				  size_t room)
{
	const char *entry = find_format(reading->formats, "", 10, word);
	uint32_t stated, count = 0, sizes[MAX_OPENCL_ARGUMENTS];
	size_t size = 0;

	if (!entry || !take_field(&entry, &stated))
		return 0;
	while (count < min(stated, MAX_OPENCL_ARGUMENTS) && take_field(&entry, &sizes[count]))
		size += sizes[count++];
	if (size > room)
		return 0;

	CLEANUP(free_pointer) char *format = unescape(entry);

	reading->text.length = 0;

	hsa_status_t status = format ? format_opencl(&reading->text, format, rest, sizes, count)
				     : fail_for_memory("hold its text");

	services_print(reading->services, STDOUT_FILENO, &reading->text, status);
	return sizeof(word) + size;
}

/* A lane that died after reserving its record has left zeros, which are passed over. */
hsa_status_t buffered_print_records(hsalite_services *services, const struct metadata *formats,
				    const char *records, size_t used)
{
	CLEANUP(end_reading) struct reading reading = { .services = services, .formats = formats };
	bool is_hip =
		!strncmp(formats->printf_formats[0], HIP_FORMAT_PREFIX, strlen(HIP_FORMAT_PREFIX));
	size_t at = 0, length = sizeof(uint32_t);

	for (uint32_t word; length && at + sizeof(word) <= used; at += length) {
		if (services->is_destroyed)
			break; /* by the output callback */
		memcpy(&word, records + at, sizeof(word));
		length = sizeof(word);
		if (word)
			length = (is_hip ? print_hip_record : print_opencl_record)(
				&reading, word, records + at + sizeof(word),
				used - at - sizeof(word));
	}
	if (!length)
		return fail(HSA_STATUS_ERROR,
			    "its printf buffer is corrupt from byte %zu on\nLook for a wild store",
			    at);
	return HSA_STATUS_SUCCESS;
}
