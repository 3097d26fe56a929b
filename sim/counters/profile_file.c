/* A struct comes first, and then what its pointers that are not null point at. */
#include "counters/profile_file.h"

#include <stdlib.h>
#include <string.h>

struct reader {
	const char *next;
	size_t left;
};

static void write_text(FILE *out, const char *text)
{
	fwrite(text, strlen(text) + 1, 1, out);
}

void profile_write(FILE *out, const struct profile *profile)
{
	fwrite(profile, sizeof(*profile), 1, out);
	write_text(out, profile->name);
	write_text(out, profile->symbol);
	write_text(out, profile->target);
	for (size_t i = 0; i < profile->line_count; i++) {
		struct line line = profile->lines[i];

		/* A template's name may have thousands of bytes, so it is not repeated. */
		if (i && line.name == profile->lines[i - 1].name)
			line.name = NULL;
		fwrite(&line, sizeof(line), 1, out);
		if (line.name)
			write_text(out, line.name);
		for (unsigned slot = 0; slot < SAMPLES; slot++)
			if (line.samples[slot])
				fwrite(line.samples[slot], sizeof(struct sample), 1, out);
	}
}

static bool read_bytes(struct reader *reader, void *bytes, size_t size)
{
	if (size > reader->left)
		return false;
	memcpy(bytes, reader->next, size);
	reader->next += size;
	reader->left -= size;
	return true;
}

static bool read_text(struct reader *reader, const char **text)
{
	const size_t length = strnlen(reader->next, reader->left);

	if (length == reader->left)
		return false;
	*text = reader->next;
	reader->next += length + 1;
	reader->left -= length + 1;
	return true;
}

static bool read_sample(struct reader *reader, struct sample **sample)
{
	*sample = malloc(sizeof(**sample));
	return *sample && read_bytes(reader, *sample, sizeof(**sample)) &&
	       (*sample)->banks <= MAX_BANKS && (*sample)->kind <= ISA_ATOMIC;
}

static bool read_line(struct reader *reader, struct line *line, const char *last_name)
{
	struct line written;

	if (!read_bytes(reader, &written, sizeof(written)))
		return false;
	*line = written;
	line->name = last_name;
	memset(line->samples, 0, sizeof(line->samples));
	if (written.name ? !read_text(reader, &line->name) : !last_name)
		return false;
	for (unsigned slot = 0; slot < SAMPLES; slot++)
		if (written.samples[slot] && !read_sample(reader, &line->samples[slot]))
			return false;
	return true;
}

bool profile_read(const char *bytes, size_t size, struct profile *profile)
{
	struct reader reader = { bytes, size };

	if (!read_bytes(&reader, profile, sizeof(*profile)) ||
	    !read_text(&reader, &profile->name) || !read_text(&reader, &profile->symbol) ||
	    !read_text(&reader, &profile->target) ||
	    profile->line_count > reader.left / sizeof(struct line) || !profile->segment_bytes ||
	    !profile->wave_size || profile->wave_size > MAX_LANES ||
	    profile->demand.residency.limit >= LIMITS)
		return false;
	profile->lines = calloc(profile->line_count + 1, sizeof(struct line));
	if (!profile->lines)
		return false;
	for (size_t i = 0; i < profile->line_count; i++) {
		if (!read_line(&reader, &profile->lines[i],
			       i ? profile->lines[i - 1].name : NULL)) {
			profile_clear(profile);
			return false;
		}
	}
	return true;
}
