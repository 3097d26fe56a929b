/*
 * A line's name comes last in its row, so that no name can push the figures out of their columns.
 */
#include "counters/report/table.h"
#include "counters/report/advice.h"
#include "report/text.h"

#include <string.h>

#define TABLE_LINES 3
#define WIDTH 100
#define INDENT 13
#define ROW "  %4s %6s %6s %6s %5s %7s %5s %9s %9s %6s %6s  "

static void print_row(FILE *out, const struct profile *profile, const struct counts *counts,
		      const char *label)
{
	const uint64_t *units = counts->units;

	fprintf(out, ROW, percentage(cost_of(counts), cost_of(&profile->total)).text,
		short_count(units[UNIT_VECTOR_ALU]).text,
		short_count(units[UNIT_SCALAR_ALU] + units[UNIT_SCALAR_MEMORY]).text,
		short_count(units[UNIT_VECTOR_MEMORY]).text, short_count(units[UNIT_LDS]).text,
		short_count(units[UNIT_CONTROL]).text, active_share(profile, counts).text,
		steps_per_access(&counts->traffic[SPACE_GLOBAL]).text,
		steps_per_access(&counts->traffic[SPACE_LDS]).text,
		short_count(bytes_of(&counts->traffic[SPACE_GLOBAL])).text,
		operations_per_byte(counts).text);
	print_plain(out, label);
	fputc('\n', out);
}

static void print_paragraph(FILE *out, const char *title, struct words words)
{
	size_t column = INDENT;

	fprintf(out, "  %-*s", INDENT - 2, title);
	for (char *rest = words.text, *word; (word = strsep(&rest, " "));) {
		if (column > INDENT && column + 1 + strlen(word) > WIDTH) {
			fprintf(out, "\n%*s", INDENT, "");
			column = INDENT;
		} else if (column > INDENT) {
			fputc(' ', out);
			column++;
		}
		print_plain(out, word);
		column += strlen(word);
	}
	fputc('\n', out);
}

static void print_table(FILE *out, const struct profile *profile)
{
	const struct line *lines[TABLE_LINES];
	const size_t count = costliest_lines(profile, lines, COUNT_OF(lines));

	fputc('\n', out);
	print_plain(out, profile->name);
	fprintf(out, ": %s\n", describe_launches(profile).text);
	fprintf(out, ROW "where\n", "cost", "vector", "scalar", "memory", "LDS", "control", "lanes",
		"segments", "passes", "bytes", "ops/B");
	print_row(out, profile, &profile->total, "all");
	for (size_t i = 0; i < count; i++)
		print_row(out, profile, &lines[i]->counts, line_label(lines[i]).text);
	print_paragraph(out, "Memory:", describe_memory(profile));
	print_paragraph(out, "Occupancy:", describe_occupancy(profile));
	print_paragraph(out, "Try:", advice_for(profile));
}

void print_tables(FILE *out, const struct profile *profiles, size_t count)
{
	bool lacks_lines = false;

	if (!count) {
		fputs("hsalite-sim: no kernel of the program ran to its end, so there are no counters.\n",
		      out);
		return;
	}
	fputs("hsalite-sim: these are " NO_TIMING_MODEL "\n"
	      "Memory segments and LDS passes are for each access, as taken/fewest possible.\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		print_table(out, &profiles[i]);
		lacks_lines |= profiles[i].line_count && !has_source_lines(&profiles[i]);
	}
	if (lacks_lines)
		fputs("\nFor source lines in place of offsets, compile with -g, and keep -O2.\n",
		      out);
}
