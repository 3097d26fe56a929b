/*
 * No figure here is a float from printf, whose decimal point would be that of the program's locale.
 */
#include "counters/statistics.h"
#include "report/text.h"

#include <inttypes.h>

#define STATISTICS_LINES 16 /* each takes half a kilobyte, in every dispatch */

static const char *const limit_keys[LIMITS] = {
	[LIMITED_BY_NOTHING] = "nothing", [LIMITED_BY_GROUP_SIZE] = "block_size",
	[LIMITED_BY_VGPRS] = "vgprs",	  [LIMITED_BY_SGPRS] = "sgprs",
	[LIMITED_BY_LDS] = "lds",
};

static void print_number(FILE *out, const char *key, uint64_t number)
{
	fprintf(out, ",\"%s\":%" PRIu64, key, number);
}

static void print_ratio(FILE *out, const char *key, uint64_t dividend, uint64_t divisor)
{
	if (!divisor) {
		fprintf(out, ",\"%s\":null", key);
		return;
	}
	const uint64_t thousandths = (uint64_t)(1000.0 * (double)dividend / (double)divisor + 0.5);

	fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, thousandths / 1000, thousandths % 1000);
}

static void print_traffic(FILE *out, const char *key, const struct traffic *traffic, bool in_lds)
{
	fprintf(out, ",\"%s\":{\"accesses\":%" PRIu64, key, traffic->accesses);
	print_number(out, "bytes_read", traffic->bytes_read);
	print_number(out, "bytes_written", traffic->bytes_written);
	print_number(out, in_lds ? "passes" : "segments", traffic->steps);
	print_number(out, in_lds ? "fewest_passes" : "fewest_segments", traffic->fewest_steps);
	if (in_lds)
		print_number(out, "bank_conflicts", traffic->steps - traffic->fewest_steps);
	fputc('}', out);
}

static void print_counts(FILE *out, const struct counts *counts, unsigned wave_size)
{
	const uint64_t bytes = bytes_of(&counts->traffic[SPACE_GLOBAL]);

	print_number(out, "cost", cost_of(counts));
	print_number(out, "active_lanes", counts->active_lanes);
	print_number(out, "possible_lanes", lane_instructions_of(counts) * wave_size);
	print_traffic(out, "global", &counts->traffic[SPACE_GLOBAL], false);
	print_traffic(out, "scratch", &counts->traffic[SPACE_SCRATCH], false);
	print_traffic(out, "shared", &counts->traffic[SPACE_LDS], true);
	print_number(out, "scalar_bytes", counts->scalar_bytes);
	print_number(out, "operations", counts->operations);
	print_number(out, "float_operations", counts->float_operations);
	print_ratio(out, "operations_per_byte", counts->operations, bytes);
	print_ratio(out, "float_operations_per_byte", counts->float_operations, bytes);
}

static void print_occupancy(FILE *out, const struct demand *demand)
{
	const struct residency *residency = &demand->residency;

	fprintf(out, ",\"occupancy\":{\"limited_by\":\"%s\"", limit_keys[residency->limit]);
	print_ratio(out, "waves_per_simd", residency->waves, residency->simds);
	print_number(out, "slots_per_simd", residency->slots / residency->simds);
	print_number(out, "vgprs", demand->vgprs);
	print_number(out, "sgprs", demand->sgprs);
	print_number(out, "lds_bytes", demand->lds_bytes);
	print_number(out, "scratch_bytes", demand->scratch_bytes);
	fputc('}', out);
}

static void print_line(FILE *out, const struct line *line, unsigned wave_size)
{
	fputs(line->number ? "{\"file\":" : "{\"function\":", out);
	print_json_string(out, line->name);
	if (line->number)
		print_number(out, "line", line->number);
	if (line->offset != NO_OFFSET)
		print_number(out, "offset", line->offset);
	for (enum unit unit = 0; unit < UNITS; unit++)
		fprintf(out, "%s\"%s\":%" PRIu64, unit ? "," : ",\"units\":{", unit_key(unit),
			line->counts.units[unit]);
	fputc('}', out);
	print_counts(out, &line->counts, wave_size);
	fputc('}', out);
}

void print_profile_members(FILE *out, const struct profile *profile)
{
	const struct line *lines[STATISTICS_LINES];
	const size_t count = costliest_lines(profile, lines, COUNT_OF(lines));

	fputs(",\"kernel\":", out);
	print_json_string(out, profile->name);
	fputs(",\"symbol\":", out);
	print_json_string(out, profile->symbol);
	print_number(out, "segment_bytes", profile->segment_bytes);
	print_counts(out, &profile->total, profile->wave_size);
	print_occupancy(out, &profile->demand);
	fputs(",\"lines\":[", out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "," : "", out);
		print_line(out, lines[i], profile->wave_size);
	}
	fputc(']', out);
}
