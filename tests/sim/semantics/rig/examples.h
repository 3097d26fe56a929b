/* Snippets with given sources and a given result, for values that no model computes. For one
 * thread. */
#ifndef TESTS_SIM_CHECKS_EXAMPLES_H
#define TESTS_SIM_CHECKS_EXAMPLES_H

#include "rig.h"

#define SATURATING "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1\ns_nop 1\n"
#define ONE " v6, v0"
#define TWO " v6, v0, v2"
#define THREE " v6, v0, v2, v4"

/* Every lane has the sources in v[0:1], v[2:3] and v[4:5], and leaves the result in v[6:7]. */
struct example {
	const char *code;
	uint32_t mode;
	uint64_t sources[3];
	uint64_t result;
	bool vcc;
	unsigned ulp; /* by which the result may differ */
};

void check_examples(const struct example *examples, size_t count);

/* Defines a test, which is skipped on a GPU for which the condition does not hold. */
#define EXAMPLES_IF(condition, name, ...)                                 \
	static void name(void)                                            \
	{                                                                 \
		static const struct example examples[] = { __VA_ARGS__ }; \
                                                                          \
		if (condition)                                            \
			check_examples(examples, COUNT_OF(examples));     \
	}

#define ROW(instruction, its_mode, expected, ...) \
	{ .code = (instruction),                  \
	  .mode = (its_mode),                     \
	  .sources = { __VA_ARGS__ },             \
	  .result = (expected) }

#endif
