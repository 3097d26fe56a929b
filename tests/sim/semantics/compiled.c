/*
 * Work that takes many instructions: the compiler's sequences against the host's operators, and
 * AMD's device library against libm and plain loops.
 */
#include <string.h>

#include "models.h"

/* The same expression on both sides. */
#define BOTH(type, expression) BINARY(type, #expression, expression)

static void integer_division_is_exact(void)
{
	BOTH(u16, b ? a / b : 0);
	BOTH(i16, b ? a % b : 0);
	BOTH(u32, b ? a / b : 0);
	BOTH(u32, b ? a % b : 0);
	BOTH(u64, b ? a / b : 0);
	BOTH(u64, b ? a % b : 0);
	/* Dividing by -1 can overflow. */
	BOTH(i32, b && b != -1 ? a / b : 0);
	BOTH(i32, b && b != -1 ? a % b : 0);
	BOTH(i64, b && b != -1 ? a / b : 0);
	BOTH(i64, b && b != -1 ? a % b : 0);
	BOTH(u64, (unsigned __int128)a * b >> 64);
}

static void division_and_square_root_are_correctly_rounded(void)
{
	BOTH(f32, a / b);
	BOTH(f64, a / b);
	UNARY(f32, "1 / a", 1 / a);
	UNARY(f64, "1 / a", 1 / a);
	UNARY(f16, "__builtin_sqrtf16(a)", sqrt(a));
	UNARY(f32, "__builtin_sqrtf(a)", sqrt(a));
	UNARY(f64, "__builtin_sqrt(a)", sqrt(a));
	/* clang 19 multiplies by a float's reciprocal, which can miss a tie. */
	BINARY(f16, "a / b", a / b, .ulp = 0.501);
}

static void wide_conversions_are_correctly_rounded(void)
{
	CONVERT(f32, i64, "a", a);
	CONVERT(f32, u64, "a", a);
	CONVERT(f64, i64, "a", a);
	CONVERT(f64, u64, "a", a);
	CONVERT(f16, f64, "a", a);
	CONVERT(i64, f32, "fabsf(a) < 0x1p63f ? a : 0", fabs(a) < 0x1p63 ? (i64)a : 0);
	CONVERT(u64, f64, "a >= 0 && a < 0x1p64 ? a : 0", a >= 0 && a < 0x1p64 ? (u64)a : 0);
}

/* The errors are those of the OpenCL C specification, "Relative Error as ULPs". */
#define FUNCTION_WHERE(condition, name, error)                                           \
	UNARY(f32, #name "f(a)", (condition) ? name(a) : unspecified(), .ulp = (error)); \
	UNARY(f64, #name "(a)", (condition) ? name##l(a) : unspecified(), .ulp = (error))

#define FUNCTION(name, error) FUNCTION_WHERE(true, name, error)

#define FUNCTION_OF_TWO(name, error)                                                       \
	BINARY(f32, #name "f(a, b)", unless_signalling(a, b, name(a, b)), .ulp = (error)); \
	BINARY(f64, #name "(a, b)", unless_signalling(a, b, name##l(a, b)), .ulp = (error))

/* C leaves open whether pow(1, x) and its kin ignore a signalling NaN as they do a quiet one. */
static long double unless_signalling(double a, double b, long double result)
{
	return is_signalling(a) || is_signalling(b) ? unspecified() : result;
}

static void trigonometry_agrees_with_libm(void)
{
	FUNCTION(sin, 4);
	FUNCTION(cos, 4);
	FUNCTION(tan, 5);
	FUNCTION(asin, 4);
	FUNCTION(acos, 4);
	FUNCTION(atan, 5);
	FUNCTION_OF_TWO(atan2, 6);
	FUNCTION(sinh, 4);
	FUNCTION(cosh, 4);
	FUNCTION(tanh, 5);
	FUNCTION(asinh, 4);
	FUNCTION(acosh, 4);
	FUNCTION(atanh, 5);
}

static void powers_and_logarithms_agree_with_libm(void)
{
	FUNCTION(exp, 3);
	FUNCTION(exp2, 3);
	FUNCTION(exp10, 3);
	FUNCTION(log, 3);
	FUNCTION(log2, 3);
	FUNCTION(log10, 3);
	FUNCTION_OF_TWO(pow, 16);
	FUNCTION_OF_TWO(hypot, 4);
	UNARY(f32, "sqrtf(a)", sqrt(a), .ulp = 3);
	UNARY(f64, "sqrt(a)", sqrt(a));
	UNARY(f32, "rsqrtf(a)", 1 / sqrt(a), .ulp = 2);
	UNARY(f64, "rsqrt(a)", 1 / sqrtl(a), .ulp = 2);
}

static void other_functions_agree_with_libm(void)
{
	FUNCTION(erf, 16);
	FUNCTION(erfc, 16);
	FUNCTION(round, 0);
	FUNCTION(rint, 0);
	FUNCTION_OF_TWO(fmod, 0);
	FUNCTION_OF_TWO(remainder, 0);
}

/*
 * The operands left out are those that AMD's library itself gets wrong: it drops the sign of a
 * zero, passes a signalling NaN through, and misses tgamma of some negative numbers by 39 ulp or
 * more. LLVM's constant folder and the library's code give the same answers for them, with no GPU
 * involved.
 */
static void functions_with_known_flaws_agree_elsewhere(void)
{
	FUNCTION_WHERE(a != 0 || !signbit(a), expm1, 3);
	FUNCTION_WHERE(a != 0 || !signbit(a), log1p, 2);
	FUNCTION_WHERE(!is_signalling(a), cbrt, 2);
	FUNCTION_WHERE(!(a < 0), tgamma, 16);
}

static u32 add(u32 a, u32 b)
{
	return a + b;
}

static u32 lesser(u32 a, u32 b)
{
	return MIN(a, b);
}

static u32 exclusive_or(u32 a, u32 b)
{
	return a ^ b;
}

static u32 count_odd(u32 count, u32 value)
{
	return count + value % 2;
}

struct reduction {
	const char *code;
	u32 (*combine)(u32, u32);
	u32 start;
	bool needs_first_lanes; /* AMD's library allows no gap in EXEC */
};

static void reduce(struct wave *wave, unsigned lane, const struct wave *before, const void *data)
{
	const struct reduction *reduction = data;
	u32 result = reduction->start;
	bool has_gap = before->exec & (before->exec + 1);

	for (unsigned other = 0; other < lanes; other++)
		if (is_active(before, other))
			result = reduction->combine(result, before->v[other][0]);
	if (is_active(before, lane) && !(reduction->needs_first_lanes && has_gap))
		wave->v[lane][6] = result;
}

static void reductions_leave_out_inactive_lanes(void)
{
	static const struct reduction reductions[] = {
		{ "__ockl_wfred_add_u32(v[0])", add, 0, true },
		{ "__ockl_wfred_min_u32(v[0])", lesser, UINT32_MAX, true },
		{ "__ockl_wfred_xor_u32(v[0])", exclusive_or, 0, true },
		{ "REDUCE_IN_LDS(add, 0, v[0])", add, 0, false },
		{ "REDUCE_IN_LDS(min, UINT32_MAX, v[0])", lesser, UINT32_MAX, false },
		{ "REDUCE_IN_LDS(xor, 0, v[0])", exclusive_or, 0, false },
		{ "__builtin_popcountll(ballot(v[0] % 2))", count_odd, 0, false },
	};

	for (size_t i = 0; i < COUNT_OF(reductions); i++)
		if (load_snippet("if (%d || !(ballot(1) & (ballot(1) + 1))) v[6] = %s;",
				 !reductions[i].needs_first_lanes, reductions[i].code))
			compare_waves(reduce, &reductions[i]);
}

/* The compiler sums a wave's addends across its lanes, and one lane adds them for all. */
static void atomic_sums_from_many_waves_hand_out_every_number_once(void)
{
	if (!load_snippet("v[6] = __atomic_fetch_add(memory, v[0] %% 4 + 1, __ATOMIC_RELAXED);"))
		return;
	for (unsigned i = 0; i < MAX_WAVES; i++)
		randomise_wave(&waves[i], i);
	run_waves(MAX_WAVES);

	/* Wherever the counter began, the lanes' ranges must join up without overlap. */
	enum {
		MOST = 4 * MAX_WAVES * MAX_LANES
	};
	static u8 owners[2 * MOST];
	u32 origin = waves[0].v[0][6] - MOST, total = 0, lowest = UINT32_MAX;

	memset(owners, 0, sizeof(owners));
	for (unsigned i = 0; i < MAX_WAVES * lanes; i++) {
		const u32 *v = waves[i / lanes].v[i % lanes];

		for (u32 n = 0; n <= v[0] % 4 && is_active(&waves[i / lanes], i % lanes); n++) {
			assert_in_range(v[6] + n - origin, 0, sizeof(owners) - 1);
			owners[v[6] + n - origin]++;
			lowest = MIN(lowest, v[6] - origin);
			total++;
		}
	}
	for (u32 n = 0; n < total; n++)
		assert_int_equal(owners[lowest + n], 1);
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(integer_division_is_exact),
		CHECKS(division_and_square_root_are_correctly_rounded),
		CHECKS(wide_conversions_are_correctly_rounded),
		CHECKS(trigonometry_agrees_with_libm),
		CHECKS(powers_and_logarithms_agree_with_libm),
		CHECKS(other_functions_agree_with_libm),
		CHECKS(functions_with_known_flaws_agree_elsewhere),
		CHECKS(reductions_leave_out_inactive_lanes),
		CHECKS(atomic_sums_from_many_waves_hand_out_every_number_once),
	};

	return run_checks(COMPILED_C, lists, COUNT_OF(lists), argc, argv);
}
