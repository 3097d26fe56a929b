/* The command never leaves the C locale, so a decimal point is a point. */
#include "counters/report/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_LABEL 60 /* bytes of a name */

struct words say(const char *format, ...)
{
	struct words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof(words.text), format, arguments);
	va_end(arguments);
	return words;
}

struct words short_count(uint64_t count)
{
	const char *prefix = "kMGTPE";
	double scaled = (double)count / 1000;

	if (count < 10000)
		return say("%" PRIu64, count);
	for (; scaled >= 999.5; prefix++)
		scaled /= 1000;
	return say("%.3g%c", scaled, *prefix);
}

struct words ratio(uint64_t dividend, uint64_t divisor)
{
	if (!divisor)
		return say("-");
	const double quotient = (double)dividend / (double)divisor;

	if (quotient >= 999.5)
		return short_count((uint64_t)(quotient + 0.5));
	if (quotient < 1 && dividend % divisor)
		return say("%.2f", quotient);
	return say("%.3g", quotient);
}

struct words percentage(uint64_t part, uint64_t whole)
{
	return whole ? say("%.0f%%", 100.0 * (double)part / (double)whole) : say("-");
}

struct words steps_per_access(const struct traffic *traffic)
{
	if (!traffic->accesses)
		return say("-");
	return say("%s/%s", ratio(traffic->steps, traffic->accesses).text,
		   ratio(traffic->fewest_steps, traffic->accesses).text);
}

struct words active_share(const struct profile *profile, const struct counts *counts)
{
	return percentage(counts->active_lanes, lane_instructions_of(counts) * profile->wave_size);
}

struct words operations_per_byte(const struct counts *counts)
{
	return ratio(counts->operations, bytes_of(&counts->traffic[SPACE_GLOBAL]));
}

struct words line_label(const struct line *line)
{
	const char *slash = line->number ? strrchr(line->name, '/') : NULL;
	const char *name = slash ? slash + 1 : line->name;
	const struct words cut =
		say("%.*s%s", LONGEST_LABEL, name, strlen(name) > LONGEST_LABEL ? "..." : "");

	if (line->number)
		return say("%s:%" PRIu32, cut.text, line->number);
	if (line->offset != NO_OFFSET)
		return say("%s+0x%" PRIx64, cut.text, line->offset);
	return say("%s, at no line", cut.text);
}

bool has_source_lines(const struct profile *profile)
{
	for (size_t i = 0; i < profile->line_count; i++)
		if (profile->lines[i].number)
			return true;
	return false;
}

struct words describe_launches(const struct profile *profile)
{
	return say("%s launch%s on %s, %s wave%s of %" PRIu32 " lanes",
		   short_count(profile->dispatches).text, profile->dispatches == 1 ? "" : "es",
		   profile->target, short_count(profile->waves).text,
		   profile->waves == 1 ? "" : "s", profile->wave_size);
}

struct words describe_memory(const struct profile *profile)
{
	const struct counts *total = &profile->total;
	const struct traffic *global = &total->traffic[SPACE_GLOBAL];
	const uint64_t scratch = bytes_of(&total->traffic[SPACE_SCRATCH]);
	struct words words = say("no vector access to global memory");

	if (global->accesses)
		words = say("%s bytes read and %s written, in segments of %" PRIu32
			    "; %s flops per byte",
			    short_count(global->bytes_read).text,
			    short_count(global->bytes_written).text, profile->segment_bytes,
			    ratio(total->float_operations, bytes_of(global)).text);
	if (scratch)
		return say("%s; %s bytes to and from scratch.", words.text,
			   short_count(scratch).text);
	return say("%s.", words.text);
}

static struct words describe_limit(const struct demand *demand)
{
	switch (demand->residency.limit) {
	case LIMITED_BY_GROUP_SIZE:
		return say("its blocks of %" PRIu32 " threads", demand->group_items);
	case LIMITED_BY_VGPRS:
		return say("its %" PRIu32 " VGPRs", demand->vgprs);
	case LIMITED_BY_SGPRS:
		return say("its %" PRIu32 " SGPRs", demand->sgprs);
	default:
		return say("its %" PRIu32 " bytes of LDS", demand->lds_bytes);
	}
}

struct words describe_occupancy(const struct profile *profile)
{
	const struct residency *residency = &profile->demand.residency;
	const struct words waves =
		say("%s of %s waves per SIMD", ratio(residency->waves, residency->simds).text,
		    ratio(residency->slots, residency->simds).text);

	if (residency->limit == LIMITED_BY_NOTHING)
		return say("%s.", waves.text);
	return say("%s, limited by %s.", waves.text, describe_limit(&profile->demand).text);
}
