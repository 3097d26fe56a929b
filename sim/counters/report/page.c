/*
 * Whatever comes from a file goes through print_html. The page has no script, and may load nothing.
 */
#include "counters/report/page.h"
#include "counters/report/advice.h"
#include "counters/report/picture.h"
#include "counters/report/source.h"
#include "report/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CONTEXT 4	  /* lines of source around those that ran */
#define PICTURED_LINES 12 /* the costliest, of which those with an access are drawn */
#define LISTED_PLACES 24  /* of those without a line */
#define FIGURES 13	  /* columns */

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>What the kernels cost</title>\n<style>\n"
	":root { color-scheme: light dark; --rule: #8885; --good: #3b82c4; --bad: #e4572e }\n"
	"body { font: 15px/1.45 system-ui, sans-serif; max-width: 92em; margin: 2em auto; padding: 0 1.5em }\n"
	"h2 { margin-top: 2.2em; padding-top: .8em; border-top: 2px solid var(--rule); overflow-wrap: anywhere }\n"
	"h2, .code { font-family: ui-monospace, 'DejaVu Sans Mono', monospace }\n"
	"p, dl { max-width: 64em }\n"
	"dl { display: grid; grid-template-columns: max-content auto; gap: .2em 1em }\n"
	"dt { font-weight: 600 } dd { margin: 0 }\n"
	".notice, .advice { border-left: 4px solid var(--good); background: #3b82c41a; padding: .5em .9em }\n"
	".advice { border-color: var(--bad); background: #e4572e14 }\n"
	".scroll { overflow-x: auto }\n"
	"table { border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: 1px .55em; text-align: right; white-space: nowrap; vertical-align: top }\n"
	"th { vertical-align: bottom; border-bottom: 1px solid var(--rule) }\n"
	"tbody tr:hover { outline: 1px solid var(--rule) }\n"
	".code, .left { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4 }\n"
	".code { width: 100%; min-width: 28em }\n"
	".number { color: #888 } .file td { padding-top: .8em; font-weight: 600 }\n"
	".waste { font-weight: 700 }\n"
	"figure { margin: 1.4em 0; max-width: 72em } figcaption { margin-bottom: .4em }\n"
	"svg text { font-size: 9px; text-anchor: middle; fill: currentColor }\n"
	"svg .offset { text-anchor: start }\n"
	"svg line { stroke: var(--good); stroke-width: .8 }\n"
	"svg rect { stroke: #888; stroke-width: .6; fill: none }\n"
	"svg .lane { fill: #3b82c455 } svg .segment { fill: #e4572e30 } svg .conflict { fill: #e4572eaa }\n"
	"svg .used { fill: var(--good); stroke: var(--good); stroke-width: .5; fill-opacity: .6 }\n"
	"svg .border { stroke: currentColor; stroke-width: .8 }\n"
	"</style>\n</head>\n<body>\n<h1>What the kernels cost</h1>\n"
	"<p class=\"notice\">These are " NO_TIMING_MODEL
	" It knows nothing of caches or of waiting, so measure on a card before you trust a gain.</p>\n";

static const char legend[] =
	"<h2>How to read this</h2>\n<dl>\n"
	"<dt>Cost</dt><dd>One for each instruction of a wave and each pass, and four for each segment. It gives a line its heat, and only ranks.</dd>\n"
	"<dt>Instructions</dt><dd>Counted once for each wave, by the unit that runs them.</dd>\n"
	"<dt>Active lanes</dt><dd>The share of a wave's lanes that are on during its vector, memory and LDS instructions.</dd>\n"
	"<dt>Segments</dt><dd>The cache lines of global memory that one access of a wave touches, and the fewest that could hold its bytes.</dd>\n"
	"<dt>LDS passes</dt><dd>The turns that one access takes at the banks, and the fewest possible. Each further one is a bank conflict.</dd>\n"
	"<dt>Bytes</dt><dd>Those that the lanes load from global memory and store there, whether or not a cache would have them.</dd>\n"
	"<dt>Operations</dt><dd>One for each active lane of a vector instruction, and two for a multiply-add. Flops are the floating-point arithmetic among them.</dd>\n"
	"</dl>\n";

static void print_html(FILE *out, const char *text)
{
	char *plain = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&plain, &size);

	if (!stream) {
		fputs("(no memory for this text)", out);
		return;
	}
	print_plain(stream, text);
	fclose(stream);
	for (size_t i = 0; plain && i < size; i++) {
		if (strchr("&<>\"'", plain[i]))
			fprintf(out, "&#%d;", plain[i]);
		else
			fputc(plain[i], out);
	}
	free(plain);
}

static void print_element(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	print_html(out, text);
	fputs(after, out);
}

/* A line is changed on the way, so that its tabs can stay tabs. */
static void print_code(FILE *out, char *line)
{
	for (char *piece; (piece = strsep(&line, "\t"));) {
		print_html(out, piece);
		fputs(line ? "\t" : "", out);
	}
}

static void open_table(FILE *out, const char *subject)
{
	fprintf(out,
		"<div class=\"scroll\"><table>\n<thead><tr><th></th><th class=\"left\">%s</th><th>Cost</th>"
		"<th>Vector<br>ALU</th><th>Scalar<br>ALU</th><th>Vector<br>memory</th><th>Scalar<br>memory</th>"
		"<th>LDS</th><th>Control</th><th>Active<br>lanes</th><th>Segments<br>/fewest</th>"
		"<th>LDS passes<br>/fewest</th><th>Bytes</th><th>Ops<br>/byte</th><th>Flops<br>/byte</th>"
		"</tr></thead>\n<tbody>\n",
		subject);
}

static void close_table(FILE *out)
{
	fputs("</tbody></table></div>\n", out);
}

static void open_row(FILE *out, uint64_t cost, uint64_t highest)
{
	fprintf(out, "<tr style=\"background: rgba(228, 87, 46, %.2f)\">",
		highest ? 0.55 * (double)cost / (double)highest : 0);
}

static void print_count(FILE *out, uint64_t count)
{
	fprintf(out, "<td title=\"%" PRIu64 "\">%s</td>", count,
		count ? short_count(count).text : "");
}

static void print_steps(FILE *out, const struct traffic *traffic)
{
	fprintf(out, "<td%s>%s</td>",
		traffic->steps > traffic->fewest_steps ? " class=\"waste\"" : "",
		steps_per_access(traffic).text);
}

static void close_row(FILE *out, const struct profile *profile, const struct counts *counts,
		      uint64_t whole_cost)
{
	static const enum unit columns[] = { UNIT_VECTOR_ALU,	 UNIT_SCALAR_ALU,
					     UNIT_VECTOR_MEMORY, UNIT_SCALAR_MEMORY,
					     UNIT_LDS,		 UNIT_CONTROL };
	const uint64_t bytes = bytes_of(&counts->traffic[SPACE_GLOBAL]);

	fprintf(out, "<td title=\"%" PRIu64 "\">%s</td>", cost_of(counts),
		percentage(cost_of(counts), whole_cost).text);
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		print_count(out, counts->units[columns[i]]);
	fprintf(out, "<td>%s</td>", active_share(profile, counts).text);
	print_steps(out, &counts->traffic[SPACE_GLOBAL]);
	print_steps(out, &counts->traffic[SPACE_LDS]);
	print_count(out, bytes);
	fprintf(out, "<td>%s</td><td>%s</td></tr>\n", operations_per_byte(counts).text,
		ratio(counts->float_operations, bytes).text);
}

static void print_overview(FILE *out, const struct profile *profiles, size_t count)
{
	uint64_t cost = 0;

	for (size_t i = 0; i < count; i++)
		cost += cost_of(&profiles[i].total);
	open_table(out, "Kernel");
	for (size_t i = 0; i < count; i++) {
		open_row(out, cost_of(&profiles[i].total), cost_of(&profiles[0].total));
		print_element(out, "<td>", profiles[i].target, "</td>");
		fprintf(out, "<td class=\"code\"><a href=\"#kernel-%zu\">", i);
		print_element(out, "", profiles[i].name, "</a></td>");
		close_row(out, &profiles[i], &profiles[i].total, cost);
	}
	close_table(out);
}

static void print_divider(FILE *out, const char *class, const char *text)
{
	fprintf(out, "<tr class=\"%s\"><td></td><td class=\"left\" colspan=\"%d\">", class,
		FIGURES + 1);
	print_element(out, "", text, "</td></tr>\n");
}

static void print_source_line(FILE *out, struct source *source, uint64_t number)
{
	fprintf(out, "<td class=\"number\">%" PRIu64 "</td><td class=\"code\">", number);
	if (number <= source->line_count)
		print_code(out, source->lines[number - 1]);
	fputs("</td>", out);
}

static void print_context(FILE *out, struct source *source, uint64_t first, uint64_t end)
{
	for (uint64_t number = first; number < end && number <= source->line_count; number++) {
		fputs("<tr>", out);
		print_source_line(out, source, number);
		fprintf(out, "<td colspan=\"%d\"></td></tr>\n", FIGURES);
	}
}

/* Prints the lines from `line` on that lie in its file, and returns the first of the rest. */
static const struct line *print_file(FILE *out, const struct profile *profile,
				     const struct line *line, uint64_t highest)
{
	const struct line *const end = profile->lines + profile->line_count;
	const char *const path = line->name;
	struct source source = source_read(path);
	uint64_t next = 0; /* the first line that is not shown yet, or 0 before any */

	print_divider(out, "file", path);
	if (source.problem)
		print_divider(out, "number",
			      say("The source cannot be shown: %s.", source.problem).text);
	for (; line < end && line->number && strcmp(line->name, path) == 0; line++) {
		const uint64_t lead = line->number > CONTEXT ? line->number - CONTEXT : 1;

		if (next && lead > next + CONTEXT && !source.problem) {
			print_context(out, &source, next, next + CONTEXT);
			print_divider(out, "number", "...");
			next = 0;
		}
		print_context(out, &source, next ? next : lead, line->number);
		open_row(out, cost_of(&line->counts), highest);
		print_source_line(out, &source, line->number);
		close_row(out, profile, &line->counts, cost_of(&profile->total));
		next = line->number + UINT64_C(1);
	}
	print_context(out, &source, next, next + 1);
	source_free(&source);
	return line;
}

static void print_lines(FILE *out, const struct profile *profile)
{
	const struct line *costliest[LISTED_PLACES];
	const size_t count = costliest_lines(profile, costliest, COUNT_OF(costliest));
	const uint64_t highest = count ? cost_of(&costliest[0]->counts) : 0;
	const char *title = has_source_lines(profile)
				    ? "Code that has no line"
				    : "The costliest places. For source lines, compile with -g.";

	open_table(out, "Source");
	for (const struct line *line = profile->lines; line < profile->lines + profile->line_count;)
		line = line->number ? print_file(out, profile, line, highest) : line + 1;
	for (size_t i = 0; i < count; i++) {
		if (costliest[i]->number)
			continue;
		if (title)
			print_divider(out, "file", title);
		title = NULL;
		open_row(out, cost_of(&costliest[i]->counts), highest);
		print_element(out, "<td></td><td class=\"code\">", line_label(costliest[i]).text,
			      "</td>");
		close_row(out, profile, &costliest[i]->counts, cost_of(&profile->total));
	}
	close_table(out);
}

static void print_figure(FILE *out, const struct profile *profile, const struct line *line,
			 const struct sample *sample)
{
	static const char *const verbs[] = {
		[ISA_READ] = "loads", [ISA_WRITE] = "stores", [ISA_ATOMIC] = "atomically updates"
	};
	const struct measure *measure = &sample->measure;
	const bool is_one = measure->steps == 1;

	print_element(out, "<figure><figcaption><b>", line_label(line).text, "</b>: ");
	fprintf(out,
		"wave %u of block (%" PRIu32 ", %" PRIu32 ", %" PRIu32 ") %s %u byte%s a lane in ",
		sample->wave, sample->group_id[0], sample->group_id[1], sample->group_id[2],
		verbs[sample->kind], sample->size, sample->size == 1 ? "" : "s");
	if (sample->banks)
		fprintf(out, "LDS, in %" PRIu32 " pass%s", measure->steps, is_one ? "" : "es");
	else
		fprintf(out, "global memory, and touches %" PRIu32 " segment%s", measure->steps,
			is_one ? "" : "s");
	if (measure->steps > measure->fewest_steps)
		fprintf(out, " where %" PRIu32 " would do", measure->fewest_steps);
	fputs(".</figcaption>\n", out);
	draw_access(out, profile, sample);
	fputs("</figure>\n", out);
}

static void print_figures(FILE *out, const struct profile *profile)
{
	const struct line *lines[PICTURED_LINES];
	const size_t count = costliest_lines(profile, lines, COUNT_OF(lines));
	const char *title =
		"<h3>One wave's accesses</h3>\n<p>These are the worst of each costly line. The lanes are on top. "
		"Below them are the segments, with the bytes that are used in blue, or the banks, with the passes "
		"that each needs. Of the lanes that LDS serves together, the slowest set is drawn.</p>\n";

	for (size_t i = 0; i < count; i++) {
		for (unsigned slot = 0; slot < SAMPLES; slot++) {
			if (!lines[i]->samples[slot])
				continue;
			fputs(title, out);
			title = "";
			print_figure(out, profile, lines[i], lines[i]->samples[slot]);
		}
	}
}

static void print_kernel(FILE *out, const struct profile *profile, size_t index)
{
	fprintf(out, "<h2 id=\"kernel-%zu\">", index);
	print_element(out, "", profile->name, "</h2>\n<dl>\n");
	print_element(out, "<dt>Ran</dt><dd>", describe_launches(profile).text, ".</dd>\n");
	print_element(out, "<dt>Memory</dt><dd>", describe_memory(profile).text, "</dd>\n");
	print_element(out, "<dt>Occupancy</dt><dd>", describe_occupancy(profile).text,
		      "</dd>\n</dl>\n");
	print_element(out, "<p class=\"advice\"><b>Try:</b> ", advice_for(profile).text, "</p>\n");
	if (profile->line_count)
		print_lines(out, profile);
	print_figures(out, profile);
}

void print_page(FILE *out, const struct profile *profiles, size_t count)
{
	fputs(head, out);
	if (count)
		print_overview(out, profiles, count);
	else
		fputs("<p>No kernel of the program ran to its end.</p>\n", out);
	for (size_t i = 0; i < count; i++)
		print_kernel(out, &profiles[i], i);
	fputs(legend, out);
	fputs("</body>\n</html>\n", out);
}
