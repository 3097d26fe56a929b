/*
 * Runs one instruction on registers that the test chooses, with every other lane
 * switched off. For the thread that runs the test.
 */
#ifndef TESTS_SIM_MATRIX_BENCH_H
#define TESTS_SIM_MATRIX_BENCH_H

#include "sim/shader-core/rig.h"

#define BENCH_REGISTERS 60

/* Bits of the MODE register ("Mode register" in AMD's guides). */
#define MODE_PLAIN 0x3f0U /* nearest, with denormals */
#define MODE_ODD 0x30fU	  /* toward zero, without denormals */
#define MODE_OVERFLOW (1U << 23)

typedef uint32_t register_file[BENCH_REGISTERS][64];

struct registers {
	register_file v, a;
	uint32_t mode;
};

struct bench {
	struct rig *rig;
	unsigned lanes;
	uint8_t *kernel;
	uint32_t *slot; /* where the instruction goes */
	struct registers *registers;
	uint64_t *arguments;
};

struct bench bench_open(const char *target, unsigned lanes);

/* The machine code of these lines: two words for each, or four for a scaled MFMA. */
const uint32_t *bench_assemble(const struct bench *bench, const char *text);
unsigned instruction_words(const uint32_t *words);

void bench_run(const struct bench *bench, const uint32_t *words, struct registers *registers);

/* Fails the test at the first difference, and names the instruction. */
void expect_registers(const struct bench *bench, const char *text, const struct registers *actual,
		      const struct registers *expected);

/* Elements of some width follow each other from a register's low end on. */
uint64_t read_item(const register_file file, unsigned first, unsigned lane, unsigned item,
		   unsigned bits);
void write_item(register_file file, unsigned first, unsigned lane, unsigned item, unsigned bits,
		uint64_t value);

uint64_t random_word(void);
void randomise_registers(struct registers *registers);

#endif
