/*
 * The places are those of "General input and output layout" in AMD's CDNA3 guide, but for the four
 * blocks of f64, which are as AMD's matrix instruction calculator has them. The sums follow the
 * description by Xie et al. (MMA-Sim), in doubles, which hold every step exactly.
 */
#include "sim/matrix/mfma_model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/matrix/bench.h"

#define NO_EXPONENT (-999)

/* Before gfx942 the name leaves the blocks out: there are as many as fill the lanes. */
static unsigned unnamed_blocks(const struct form *form)
{
	const bool is_short = form->a == format_named("bf16") && !strstr(form->name, "_1k");
	const unsigned in_lane = form->a->bits >= 32 ? 1 : is_short ? 2 : 4;

	return 64 * in_lane / (form->order * form->depth);
}

struct form form_named(const char *target, const char *name)
{
	struct form form = { .target = target, .name = name, .blocks = 1 };
	const struct number_format *(*named)(const char *) =
		strcmp(target, "gfx950") == 0 ? gfx950_format_named : format_named;
	const char *result_type = strchr(name, 'x');
	char *rest;

	while (strncmp(result_type, "f32_", 4) != 0 && strncmp(result_type, "f64_", 4) != 0 &&
	       strncmp(result_type, "i32_", 4) != 0)
		result_type--;
	form.is_sparse = strstr(name, "smfmac");
	form.d = format_named(result_type);
	form.order = strtoul(result_type + 4, &rest, 10);
	assert_int_equal(strtoul(rest + 1, &rest, 10), form.order);
	form.depth = strtoul(rest + 1, &rest, 10);
	if (*rest != '_') {
		form.a = form.b = format_named(rest);
		form.blocks = unnamed_blocks(&form);
		return form;
	}
	if (rest[1] <= '9') {
		form.blocks = strtoul(rest + 1, &rest, 10);
		rest++;
	}
	form.a = named(rest + 1);
	form.b = named(strrchr(rest, '_') + 1);
	return form;
}

/* Eight registers hold the two halves of K apart (CDNA4 guide, and rocjitsu's input_loc). */
struct place factor_place(const struct form *form, unsigned bits, unsigned depth, unsigned block,
			  unsigned index, unsigned k)
{
	const unsigned groups = 64 / (form->order * form->blocks);
	const unsigned in_lane = depth / groups / (depth / groups * bits == 256 ? 2 : 1);

	return (struct place){ index + form->order *
					       (block + form->blocks * (k / in_lane % groups)),
			       k % in_lane + k / in_lane / groups * in_lane };
}

struct place sum_place(const struct form *form, unsigned block, unsigned row, unsigned column)
{
	const unsigned n = form->order, height = form->d->bits == 64 ? 1 : 4;
	const unsigned blocks_in_item = (64 * height + n * n - 1) / (n * n);
	const unsigned rows_in_item = 64 / blocks_in_item / n;
	const unsigned groups = n / (height * rows_in_item);

	if (height == 1 && n == 4)
		return (struct place){ 16 * row + 4 * block + column, 0 };
	return (struct place){ column + n * (row / height % rows_in_item +
					     rows_in_item * (block % blocks_in_item)),
			       row % height + height * (row / (height * rows_in_item) +
							groups * (block / blocks_in_item)) };
}

unsigned lane_by_blgp(unsigned lane, unsigned blgp)
{
	if (blgp >= 4)
		return lane % 16 + 16 * (blgp - 4);
	if (blgp == 3)
		return (lane + 16) % 64;
	return blgp ? lane % 32 + 32 * (blgp - 1) : lane;
}

static bool is_on(const struct form *form, const char *target)
{
	return strcmp(form->target, target) == 0;
}

static double flush(double value, int least_exponent)
{
	return fabs(value) < ldexp(1, least_exponent) ? 0 * value : value;
}

static float flush_on_gfx90a(const struct form *form, float value)
{
	return is_on(form, "gfx90a") ? (float)flush(value, -126) : value;
}

/* gfx90a reads a denormal as plus zero. */
static float input(const struct form *form, const struct number_format *format, double value)
{
	return (float)(is_on(form, "gfx90a") ? flush(value, format->least_exponent) + 0 : value);
}

static float pairwise_sum(const struct form *form, const double *a, const double *b, unsigned count,
			  double c)
{
	const unsigned step = form->a == format_named("f16") || strstr(form->name, "_1k") ? 4 : 2;
	float sum = input(form, form->d, c), tree[4] = { 0 };

	for (unsigned k = 0; k < count; k += step) {
		for (unsigned i = 0; i < step; i++)
			tree[i] = flush_on_gfx90a(form, fmaf(input(form, form->a, a[k + i]),
							     input(form, form->b, b[k + i]), 0));
		for (size_t width = step / 2; width; width /= 2)
			for (size_t i = 0; i < width; i++)
				tree[i] = flush_on_gfx90a(form, tree[2 * i] + tree[2 * i + 1]);
		sum = flush_on_gfx90a(form, sum + tree[0]);
	}
	return sum;
}

static int larger(int a, int b)
{
	return a > b ? a : b;
}

static int exponent_of(double value, int least)
{
	return value == 0 ? least : larger(ilogb(value), least);
}

static double round_down(double value, int exponent)
{
	return ldexp(floor(ldexp(value, -exponent)), exponent);
}

struct aligned {
	double sum;
	int exponent;
};

static struct aligned aligned_sum(const struct form *form, const double *a, const double *b,
				  unsigned first, unsigned count, unsigned stride)
{
	struct aligned dot = { 0, NO_EXPONENT };

	for (unsigned k = first; k < count; k += stride)
		if (a[k] * b[k] != 0)
			dot.exponent = larger(dot.exponent,
					      exponent_of(a[k], form->a->least_exponent) +
						      exponent_of(b[k], form->b->least_exponent));
	for (unsigned k = first; k < count; k += stride)
		dot.sum += ldexp(trunc(ldexp(a[k] * b[k], 24 - dot.exponent)), dot.exponent - 24);
	return dot;
}

static float fused_step(const struct form *form, const double *a, const double *b, int scale,
			unsigned count, double c, bool saturates)
{
	const bool has_bytes = form->a->bits <= 8;
	double special = isfinite(c) ? 0 : c;

	for (unsigned k = 0; k < count; k++)
		if (!isfinite(saturates ? a[k] * b[k] : (float)ldexp(a[k] * b[k], scale)))
			special += (float)ldexp(a[k] * b[k], scale);
	if (special != 0)
		return (float)special;

	struct aligned dot = aligned_sum(form, a, b, 0, count, has_bytes ? 2 : 1);

	if (has_bytes) {
		const struct aligned odd = aligned_sum(form, a, b, 1, count, 2);

		dot.exponent = larger(dot.exponent, odd.exponent);
		dot.sum = round_down(dot.sum, dot.exponent - 24) +
			  round_down(odd.sum, dot.exponent - 24);
	}
	dot = (struct aligned){ ldexp(dot.sum, scale), dot.exponent + scale };

	const int top = larger(dot.exponent, exponent_of(c, -126));
	const double kept_c =
		has_bytes && exponent_of(c, -126) < top - 25 ? 0 : round_down(c, top - 24);
	const double total = round_down(dot.sum, top - 32) + kept_c;
	const float sum = (float)(round_down(total, exponent_of(total, -126) - 31) + 0);

	return saturates && isinf(sum) ? copysignf(FLT_MAX, sum) : sum;
}

static float fused_sum(const struct form *form, const double *a, const double *b, const int *scales,
		       unsigned count, double c, bool saturates)
{
	const unsigned most = form->a->bits < 8 ? 16 : 128 / form->a->bits;
	const unsigned step = most < count ? most : count;

	for (unsigned k = 0; k < count; k += step)
		c = fused_step(form, a + k, b + k, scales[k], step, c, saturates);
	return isnan(c) ? -NAN : (float)c;
}

static float chained_sum(uint32_t mode, const double *a, const double *b, unsigned count, double c,
			 bool saturates)
{
	const int least = mode & 0x10 ? -999 : -126;

	for (unsigned k = 0; k < count; k++) {
		const float sum =
			fmaf((float)flush(a[k], least), (float)flush(b[k], least), (float)c);
		const bool overflows = isinf(sum) && isfinite(a[k] * b[k] + c);

		c = saturates && overflows ? copysignf(FLT_MAX, sum) : sum;
	}
	return (float)c;
}

uint64_t model_sum(const struct form *form, uint32_t mode, const double *a, const double *b,
		   const int *scales, unsigned count, double c)
{
	const bool saturates = is_gfx942_or_gfx950(form->target) && (mode & MODE_OVERFLOW);
	uint64_t bits;

	if (form->a == format_named("f32"))
		return bits_of_float(chained_sum(mode, a, b, count, c, saturates));
	if (form->d == format_named("f32"))
		return bits_of_float(is_gfx942_or_gfx950(form->target)
					     ? fused_sum(form, a, b, scales, count, c, saturates)
					     : pairwise_sum(form, a, b, count, c));
	for (unsigned k = 0; k < count; k++)
		c = fma(a[k], b[k], c);
	if (form->d == format_named("i32"))
		return (uint32_t)(int64_t)(saturates ? fmax(fmin(c, INT32_MAX), INT32_MIN) : c);
	memcpy(&bits, &c, sizeof(bits));
	return bits;
}
