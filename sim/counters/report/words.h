/*
 * The figures and sentences that the table and the page have in common. They may hold names from a
 * file, as they were there. For the command's one thread.
 */
#ifndef SIM_COUNTERS_REPORT_WORDS_H
#define SIM_COUNTERS_REPORT_WORDS_H

#include "counters/profile.h"

#define NO_TIMING_MODEL "counts, not times: the simulator has no timing model."

struct words {
	char text[512];
};

__attribute__((format(printf, 1, 2))) struct words say(const char *format, ...);

/* Exact below 10,000, and then three digits with k, M, G and so on. */
struct words short_count(uint64_t count);

/* These three give "-" if there is nothing to divide by. */
struct words ratio(uint64_t dividend, uint64_t divisor);
struct words percentage(uint64_t part, uint64_t whole);
struct words steps_per_access(const struct traffic *traffic); /* as TAKEN/FEWEST */

struct words active_share(const struct profile *profile, const struct counts *counts);
struct words operations_per_byte(const struct counts *counts);

/* FILE:LINE without the folder, FUNCTION+OFFSET, or the function's other instructions. */
struct words line_label(const struct line *line);

bool has_source_lines(const struct profile *profile);

/* The target, launches and waves. */
struct words describe_launches(const struct profile *profile);
struct words describe_memory(const struct profile *profile);
struct words describe_occupancy(const struct profile *profile);

#endif
