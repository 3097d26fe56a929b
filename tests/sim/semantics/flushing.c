/*
 * Where floats are flushed, as OpenCL allows, the compiler's division switches denormals on for its
 * middle steps and off again.
 */
#include "models.h"

static void division_is_correctly_rounded_and_restores_the_mode(void)
{
	BINARY(f32, "a / b", a / b, FLUSHES);
	TERNARY(f32, "a / b * c", flush_denormal(&type_f32, round_to(&type_f32, a / b)) * c,
		FLUSHES);
	UNARY(f32, "__builtin_sqrtf(a)", sqrt(a), FLUSHES);
	BINARY(f64, "a / b", a / b);
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(division_is_correctly_rounded_and_restores_the_mode),
	};

	return run_checks(FLUSHING_C, lists, COUNT_OF(lists), argc, argv);
}
