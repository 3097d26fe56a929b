/* It prints only numbers and its own words. The classes are those of the page's style sheet. */
#include "counters/report/picture.h"

#include <inttypes.h>
#include <stdlib.h>

#define WIDTH 960.0
#define HEIGHT 150
#define BOX 18 /* the height of a lane, a segment or a bank */
#define TARGETS_Y 110
#define WIDEST_SEGMENT 320.0
#define GAP 0.25	 /* of a segment's width, between two that are not neighbours */
#define LABEL_WIDTH 56.0 /* that an offset needs */

/* The segments of an access in the order of their addresses, and where each is drawn. */
struct strip {
	unsigned count;
	uint64_t numbers[2 * MAX_LANES];
	double lefts[2 * MAX_LANES];
	double width;
};

static void draw_box(FILE *out, const char *class, double x, int y, double width)
{
	fprintf(out, "<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>", class,
		x, y, width, BOX);
}

static void draw_number(FILE *out, double x, int top, uint64_t number)
{
	fprintf(out, "<text x=\"%.1f\" y=\"%d\">%" PRIu64 "</text>\n", x, top + BOX - 5, number);
}

static void draw_lanes(FILE *out, unsigned wave_size, uint64_t shown)
{
	const double width = WIDTH / wave_size;

	for (unsigned lane = 0; lane < wave_size; lane++) {
		draw_box(out, bit_at(shown, lane) ? "lane" : "idle", lane * width, 0, width);
		draw_number(out, (lane + 0.5) * width, 0, lane);
	}
}

static void draw_path(FILE *out, unsigned wave_size, unsigned lane, double x)
{
	fprintf(out, "<line x1=\"%.1f\" y1=\"%d\" x2=\"%.1f\" y2=\"%d\"/>\n",
		(lane + 0.5) * WIDTH / wave_size, BOX, x, TARGETS_Y);
}

static int compare_numbers(const void *first, const void *second)
{
	const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

static void lay_out_segments(struct strip *strip, const struct sample *sample, unsigned bytes)
{
	unsigned ends = 0;
	double length = 0; /* in segments */

	FOR_EACH_LANE(sample->lanes) {
		strip->numbers[ends++] = sample->addresses[lane] / bytes;
		strip->numbers[ends++] = (sample->addresses[lane] + sample->size - 1) / bytes;
	}
	qsort(strip->numbers, ends, sizeof(*strip->numbers), compare_numbers);
	for (unsigned i = 0; i < ends; i++) {
		const uint64_t step =
			strip->count ? strip->numbers[i] - strip->numbers[strip->count - 1] : 1;

		if (!step)
			continue;
		length += step > 1 ? GAP : 0;
		strip->numbers[strip->count] = strip->numbers[i];
		strip->lefts[strip->count++] = length++;
	}
	strip->width = length * WIDEST_SEGMENT < WIDTH ? WIDEST_SEGMENT : WIDTH / length;
	for (unsigned i = 0; i < strip->count; i++)
		strip->lefts[i] =
			(WIDTH - length * strip->width) / 2 + strip->lefts[i] * strip->width;
}

static double place_of_byte(const struct strip *strip, uint64_t address, unsigned bytes)
{
	unsigned i = 0;

	while (i + 1 < strip->count && strip->numbers[i] != address / bytes)
		i++;
	return strip->lefts[i] + strip->width * (double)(address % bytes) / bytes;
}

static void draw_segments(FILE *out, const struct profile *profile, const struct sample *sample)
{
	const unsigned bytes = profile->segment_bytes;
	struct strip strip = { 0 };
	double free_from = 0;

	lay_out_segments(&strip, sample, bytes);
	draw_lanes(out, profile->wave_size, sample->lanes);
	for (unsigned i = 0; i < strip.count; i++) {
		draw_box(out, "segment", strip.lefts[i], TARGETS_Y, strip.width);
		if (strip.lefts[i] < free_from || strip.lefts[i] + LABEL_WIDTH > WIDTH)
			continue;
		fprintf(out, "<text class=\"offset\" x=\"%.1f\" y=\"%d\">+%" PRIu64 "</text>\n",
			strip.lefts[i], TARGETS_Y + 2 * BOX - 5,
			(strip.numbers[i] - strip.numbers[0]) * bytes);
		free_from = strip.lefts[i] + 2 * LABEL_WIDTH;
	}
	FOR_EACH_LANE(sample->lanes) {
		const double left = place_of_byte(&strip, sample->addresses[lane], bytes);
		const double width = strip.width * sample->size / bytes;

		draw_box(out, "used", left, TARGETS_Y, width);
		draw_path(out, profile->wave_size, lane, left + width / 2);
	}
	for (unsigned i = 0; i < strip.count; i++)
		draw_box(out, "border", strip.lefts[i], TARGETS_Y, strip.width);
}

static void draw_banks(FILE *out, const struct profile *profile, const struct sample *sample)
{
	const double width = WIDTH / sample->banks;

	draw_lanes(out, profile->wave_size, sample->phase);
	for (unsigned bank = 0; bank < sample->banks; bank++) {
		const unsigned depth = sample->depths[bank];

		draw_box(out,
			 depth > 1 ? "conflict"
			 : depth   ? "lane"
				   : "idle",
			 bank * width, TARGETS_Y, width);
		if (depth)
			draw_number(out, (bank + 0.5) * width, TARGETS_Y, depth);
		draw_number(out, (bank + 0.5) * width, TARGETS_Y + BOX, bank);
	}
	FOR_EACH_LANE(sample->phase)
		draw_path(out, profile->wave_size, lane,
			  ((unsigned)(sample->addresses[lane] / 4 % sample->banks) + 0.5) * width);
}

void draw_access(FILE *out, const struct profile *profile, const struct sample *sample)
{
	fprintf(out,
		"<svg viewBox=\"-1 -1 %.0f %d\" role=\"img\" aria-label=\"Lanes and their %s\">\n",
		WIDTH + 2, HEIGHT, sample->banks ? "banks" : "segments");
	if (sample->banks)
		draw_banks(out, profile, sample);
	else
		draw_segments(out, profile, sample);
	fputs("</svg>\n", out);
}
