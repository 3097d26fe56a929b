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

#define INCOMPLETE_MARK "[incomplete printf]\n"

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

static bool is_unwritten(const char *place)
{
	return !memcmp(place, &(uint32_t){ UNWRITTEN_WORD }, sizeof(uint32_t));
}

/* Prints the text so far, with a mark where the rest would be. */
static void print_incomplete(struct reading *reading, int stream)
{
	services_print(reading->services, stream, &reading->text,
		       text_append(&reading->text, INCOMPLETE_MARK, strlen(INCOMPLETE_MARK)));
}

static void print_lost_record(struct reading *reading, int stream)
{
	reading->text.length = 0;
	if (reading->services->may_have_been_stopped)
		print_incomplete(reading, stream);
}

/* A kernel may print any value, so what looks unwritten counts only after a stop. */
static size_t written_hip_bytes(const struct reading *reading, const char *words, size_t size)
{
	if (reading->services->may_have_been_stopped)
		for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t))
			if (is_unwritten(words + at) && is_unwritten(words + at + sizeof(uint32_t)))
				return at;
	return size;
}

/* Only an argument's first word tells: strings and vectors of three have room that stays unused. */
static uint32_t written_opencl_arguments(const struct reading *reading, const char *argument,
					 const uint32_t *sizes, uint32_t count)
{
	if (reading->services->may_have_been_stopped)
		for (uint32_t i = 0; i < count; argument += sizes[i++])
			if (sizes[i] >= sizeof(uint32_t) && is_unwritten(argument))
				return i;
	return count;
}

/* These two print the record that begins with `word`, and return its length; or 0 if it is none. */

/* Its format is "0:0:HASH,TEXT", or travels in the record. */
static size_t print_hip_record(struct reading *reading, uint32_t word, const char *rest,
			       size_t room)
{
	size_t size = (word >> LENGTH_SHIFT) - sizeof(word), skip = 0;
	int stream = word & TO_STDERR ? STDERR_FILENO : STDOUT_FILENO;
	const char *format = NULL;
	uint64_t hash;

	if (size > room || size < sizeof(hash))
		return 0;
	memcpy(&hash, rest, sizeof(hash));
	if (is_unwritten(rest) && is_unwritten(rest + sizeof(uint32_t))) {
		print_lost_record(reading, stream);
		return sizeof(word) + size;
	}
	if (word & HAS_CONSTANT_FORMAT) {
		format = find_format(reading->formats, HIP_FORMAT_PREFIX, 16, hash);
		skip = sizeof(hash);
		if (!format)
			return 0;
	}

	size_t written = written_hip_bytes(reading, rest, size);
	hsa_status_t status = format_hip(&reading->text, format, rest + skip, written - skip);

	if (written < size && status != HSA_STATUS_SUCCESS)
		print_incomplete(reading, stream);
	else
		services_print(reading->services, stream, &reading->text, status);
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

struct opencl_layout {
	uint32_t count, sizes[MAX_OPENCL_ARGUMENTS];
	size_t size; /* of all the arguments */
};

/*
 * Reads "COUNT:SIZE:...:" and leaves the cursor at the text. The count is of the call's arguments,
 * but only those for which the compiler found a conversion are stored and have a size.
 */
static bool take_layout(const char **cursor, struct opencl_layout *layout)
{
	uint32_t stated;

	layout->count = 0;
	layout->size = 0;
	if (!take_field(cursor, &stated))
		return false;
	while (layout->count < min(stated, MAX_OPENCL_ARGUMENTS) &&
	       take_field(cursor, &layout->sizes[layout->count]))
		layout->size += layout->sizes[layout->count++];
	return true;
}

/* Its format is "ID:COUNT:SIZE:...:TEXT". */
static size_t print_opencl_record(struct reading *reading, uint32_t word, const char *rest,
				  size_t room)
{
	const char *entry = find_format(reading->formats, "", 10, word);
	struct opencl_layout layout;

	if (!entry || !take_layout(&entry, &layout) || layout.size > room)
		return 0;

	uint32_t written = written_opencl_arguments(reading, rest, layout.sizes, layout.count);
	char *format = unescape(entry);

	reading->text.length = 0;

	hsa_status_t status =
		format ? format_opencl(&reading->text, format, rest, layout.sizes, written)
		       : fail_for_memory("hold its text");

	free(format);
	if (written < layout.count && status != HSA_STATUS_SUCCESS)
		print_incomplete(reading, STDOUT_FILENO);
	else
		services_print(reading->services, STDOUT_FILENO, &reading->text, status);
	return sizeof(word) + layout.size;
}

/* HIP's formats state no sizes, since its strings are measured as the kernel runs. */
size_t buffered_longest_record(const struct metadata *formats)
{
	struct opencl_layout layout;
	size_t longest = 0;

	for (size_t i = 0; i < formats->printf_format_count; i++) {
		const char *entry = formats->printf_formats[i];
		uint32_t id;

		if (take_field(&entry, &id) && take_layout(&entry, &layout))
			longest = max(longest, sizeof(id) + layout.size);
	}
	return longest;
}

/* Lanes that were stopped right after reserving their records have left a gap. */
static size_t pass_gap(struct reading *reading, const char *gap, size_t room)
{
	size_t length = 0;

	while (length + sizeof(uint32_t) <= room && is_unwritten(gap + length))
		length += sizeof(uint32_t);
	print_lost_record(reading, STDOUT_FILENO);
	return length;
}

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
		if (word == UNWRITTEN_WORD)
			length = pass_gap(&reading, records + at, used - at);
		else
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
