/*
 * Runs snippets of assembly or C on waves whose registers the host chooses. For one thread.
 *
 * One call of the compiler builds all the snippets of a program, so every test runs twice. The
 * first time, load_snippet only notes the text and returns false. On RDNA all of this happens for
 * wave32 and again for wave64.
 */
#ifndef TESTS_SIM_CHECKS_RIG_H
#define TESTS_SIM_CHECKS_RIG_H

#include "support/test.h"
#include "wave.h"

#define MAX_WAVES 256

/* The MODE register (AMD's ISA documents, "Mode register"). f16 shares its fields with f64. */
enum {
	MODE_ROUND_F32_SHIFT = 0,
	MODE_ROUND_F64_SHIFT = 2,
	MODE_DENORMAL_F32_SHIFT = 4,
	MODE_DENORMAL_F64_SHIFT = 6,
	MODE_DX10_CLAMP = 1 << 8,
	MODE_IEEE = 1 << 9,
	MODE_DEFAULT = 0x3f0, /* what clang asks for: nearest, with denormals */
};

enum language {
	ASSEMBLY,
	COMPILED_C,
	FLUSHING_C, /* compiled to flush f32 denormals */
};

/* In order, so that `gpu >= GFX906` reads as "from gfx906 on". */
enum generation {
	GFX900,
	GFX906,
	GFX908,
	GFX90A,
	GFX942,
	GFX950,
	GFX10,
	GFX11,
	GFX115,
	GFX12,
};

extern enum generation gpu;
extern enum language language;
extern unsigned lanes;
extern struct wave *waves; /* MAX_WAVES of them, which the GPU changes in place */

struct check_list {
	const char *name;
	void (*run)(void);
};

#define CHECKS(function) { #function, function }

/* All of main. Its argument, if any, is a wildcard for the tests' names. */
int run_checks(enum language, const struct check_list *, size_t count, int argc, char **argv);

/* Chooses what run_waves runs, and seeds the random numbers from the text. */
__attribute__((format(printf, 1, 2))) bool load_snippet(const char *format, ...);
void run_waves(unsigned count);

/* Fails the test once it has ended, so that one run shows every snippet that is wrong. */
__attribute__((format(printf, 1, 2))) void mismatch(const char *format, ...);

/* The text lasts for the next few calls. */
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);

/* $HSALITE_TEST_SEED gives other numbers. */
uint64_t random_bits(void);
uint32_t random_below(uint32_t limit);

/* Random registers in the default mode. The number picks an EXEC: full, sparse, one lane... */
void randomise_wave(struct wave *wave, unsigned number);

/* Compares all the state, so that a stray write shows too. */
void expect_wave(const struct wave *actual, const struct wave *expected);

/* Does to one lane of a wave, active or not, what the snippet should. The wave starts as before. */
typedef void lane_model(struct wave *wave, unsigned lane, const struct wave *before,
			const void *data);

/* Runs the snippet and the model on random waves with all kinds of EXEC. */
void compare_waves(lane_model *model, const void *data);

static inline bool gpu_is_within(enum generation first, enum generation last)
{
	return gpu >= first && gpu <= last;
}

static inline uint64_t low_bits(unsigned count)
{
	return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline bool is_active(const struct wave *wave, unsigned lane)
{
	return wave->exec >> lane & 1;
}

static inline uint64_t read_pair(const uint32_t *registers)
{
	return registers[0] | (uint64_t)registers[1] << 32;
}

static inline void write_pair(uint32_t *registers, uint64_t value)
{
	registers[0] = (uint32_t)value;
	registers[1] = (uint32_t)(value >> 32);
}

#endif
