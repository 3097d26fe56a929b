/*
 * gfx11's WMMA: D = A B + C on matrices of 16 by 16, whatever EXEC says. Lane i holds row i of A
 * and column i of B, and each further row of 16 lanes holds them again. C and D lie row after row
 * across the lanes and then the registers, one element in each.
 */
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#define ORDER 16

enum wmma_element {
	HALF,
	BRAIN,
	SINGLE,
	BYTE,
	NIBBLE,
	INTEGER
};

/* The two bits of `flipped` are NEG and NEG_HI: the sign of even and odd floats, or "is signed". */
static f64 factor(struct wave *wave, const struct operand *source, enum wmma_element element,
		  unsigned lane, unsigned k)
{
	const unsigned width = element == NIBBLE ? 4 : element == BYTE ? 8 : 16;
	const u32 bits =
		bits_at(read_lane(wave, source, k * width / 32, lane), k * width % 32, width);

	if (element == BYTE || element == NIBBLE)
		return (f64)(source->flipped & 1 ? sign_extend(bits, width) : bits);
	const u32 flipped = bit_at(source->flipped, k % 2) ? bits ^ F16_SIGN : bits;

	return element == HALF ? f16_from_bits(flipped) : bf16_from_bits(flipped);
}

/* Here NEG_HI takes the absolute value. */
static f64 addend(struct wave *wave, const struct alu *alu, enum wmma_element element, unsigned reg,
		  unsigned lane)
{
	const struct operand *source = &alu->sources[2];
	const bool is_vector = source->kind == VECTOR;
	const u32 word = read_lane(wave, source, is_vector ? reg : 0, lane);
	const u32 half = is_vector && alu->result_part == WORD_1 ? word >> 16 : word;
	f64 value = element == SINGLE ? f32_from_bits(word)
		    : element == HALF ? f16_from_bits(half)
				      : bf16_from_bits(half);

	if (element == INTEGER)
		return (i32)word;
	if (source->flipped & 2)
		value = __builtin_fabs(value);
	return source->flipped & 1 ? -value : value;
}

static u32 result_word(f64 sum, const struct alu *alu, enum wmma_element element, u32 old)
{
	if (element == INTEGER)
		return (u32)(alu->clamp ? limit((i64)sum, INT32_MIN, INT32_MAX) : (i64)sum);
	if (element == SINGLE)
		return f32_bits((f32)sum);
	const u32 half = element == HALF ? f16_bits(sum, 0) : bf16_bits(sum);

	return alu->result_part == WORD_1 ? pack_halves(old, half) : pack_halves(half, old >> 16);
}

static void multiply_matrices(struct wave *wave, const struct alu *alu, enum wmma_element factors,
			      enum wmma_element sums)
{
	const unsigned lanes = wave->lanes == 32 ? 32 : 64;
	f64 values[2][MAX_LANES][ORDER];
	u32 words[ORDER * ORDER];

	for (unsigned i = 0; i < 2; i++)
		for (unsigned lane = 0; lane < lanes; lane++)
			for (unsigned k = 0; k < ORDER; k++)
				values[i][lane][k] =
					factor(wave, &alu->sources[i], factors, lane, k);
	for (unsigned i = 0; i < ORDER * ORDER; i++) {
		const unsigned lane = i % lanes;
		const unsigned row_lane = lane - lane % ORDER + i / ORDER;
		f64 sum = addend(wave, alu, sums, i / lanes, lane);

		for (unsigned k = 0; k < ORDER; k++)
			sum += values[0][row_lane][k] * values[1][lane][k];
		words[i] = result_word(sum, alu, sums,
				       vector_register(wave, alu->result + i / lanes)[lane]);
	}
	for (unsigned i = 0; i < ORDER * ORDER; i++)
		vector_register(wave, alu->result + i / lanes)[i % lanes] = words[i];
}

#define WMMA(name, addend_type, factors, sums)                         \
	INSTRUCTION(name, u32, u32, u32, addend_type, 0)               \
	{                                                              \
		multiply_matrices(core->wave, in->alu, factors, sums); \
	}

WMMA(wmma_f32_f16, f32, HALF, SINGLE)
WMMA(wmma_f32_bf16, f32, BRAIN, SINGLE)
WMMA(wmma_f16_f16, f16, HALF, HALF)
WMMA(wmma_bf16_bf16, bf16x2, BRAIN, BRAIN)
WMMA(wmma_i32_iu8, i32, BYTE, INTEGER)
WMMA(wmma_i32_iu4, i32, NIBBLE, INTEGER)
