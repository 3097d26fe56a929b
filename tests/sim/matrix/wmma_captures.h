/*
 * Results that were captured on a Radeon Pro W7900, a choice from ROCm/rocm-systems
 * (emulation/rocjitsu/tests and its fixtures/float_dot; MIT licence). In all of them A starts at
 * v0, B at v8, C at v16 and D at v24.
 */
#ifndef TESTS_SIM_MATRIX_WMMA_CAPTURES_H
#define TESTS_SIM_MATRIX_WMMA_CAPTURES_H

#include <stdbool.h>
#include <stdint.h>

/* Every register of an operand holds the same word in every lane. */
static const struct uniform_capture {
	uint32_t words[2];
	uint32_t a, b, c, d_before, d;
} uniform_captures[] = {
	/* f16 sums, with the constants 1, -1, -0.5 and 1 / (2 pi) as C */
	{ { 0xcc424018, 0x1a061100 }, 0, 0, 0xc500c500, 0x56781234, 0x56780001 },
	{ { 0xcc426018, 0x1b061100 }, 0, 0, 0xc500c500, 0x56781234, 0xffff1234 },
	{ { 0xcc426018, 0x1bc61100 }, 0, 0, 0xc500c500, 0x56781234, 0xb8001234 },
	{ { 0xcc424018, 0x1be21100 }, 0, 0, 0xc500c500, 0x56781234, 0x56783118 },
	/* with NEG and NEG_HI */
	{ { 0xcc424018, 0x3c421100 }, 0x40003c00, 0x44004200, 0xc500c500, 0x56781234, 0x56785060 },
	{ { 0xcc426018, 0xdc421100 }, 0x40003c00, 0x44004200, 0xc500c500, 0x56781234, 0x51a01234 },
	{ { 0xcc424118, 0x1c421100 }, 0x40003c00, 0x44004200, 0xc500c500, 0x56781234, 0x5678d1a0 },
	{ { 0xcc426218, 0xbc421100 }, 0x40003c00, 0x44004200, 0xc500c500, 0x56781234, 0xd5301234 },
	{ { 0xcc424418, 0x1c421100 }, 0x40003c00, 0x44004200, 0xc500c500, 0x56781234, 0x567855d0 },
	{ { 0xcc424718, 0x9c421100 }, 0x40003c00, 0x44004200, 0xc500c500, 0x56781234, 0x56785530 },
	/* with each half of C and D */
	{ { 0xcc424018, 0x1c421100 }, 0xbc003c00, 0x42004000, 0xc0003c00, 0x13579bdf, 0x1357c700 },
	{ { 0xcc426018, 0x1c421100 }, 0xbc003c00, 0x42004000, 0xc0003c00, 0x13579bdf, 0xc9009bdf },
};

/* The operands come from a generator, and an element is counted along the lanes and registers. */
static const struct random_capture {
	uint32_t words[2];
	unsigned lanes;
	bool of_integers;
	struct sample {
		unsigned element;
		uint32_t d;
	} samples[12];
} random_captures[] = {
	/* clang-format off */
	{ { 0xcc404018, 0x1c421100 }, 32, false, /* f32 sums of f16 */
	  { { 0, 0xc9839d2f }, { 1, 0x4ac02314 }, { 2, 0xcb739988 }, { 3, 0xcba55300 },
	    { 4, 0x43d46848 }, { 17, 0x4901c814 }, { 20, 0x4368f483 }, { 35, 0xcc6dc423 },
	    { 46, 0xcb390ee7 }, { 253, 0xcc0a2652 }, { 254, 0x4ac7c328 }, { 255, 0x4a4d21ec } } },
	{ { 0xcc404018, 0x1c421100 }, 64, false,
	  { { 0, 0x4905b68a }, { 1, 0xc9f8b19d }, { 2, 0x4ad8dc3b }, { 9, 0x45179f70 },
	    { 22, 0xcb62efea }, { 34, 0x4e50854b }, { 63, 0x4ea093d3 }, { 71, 0xc582a241 },
	    { 252, 0xcc02c714 }, { 253, 0xc746b0d9 }, { 254, 0xcc6d834c }, { 255, 0x4dc8ef9f } } },
	{ { 0xcc426018, 0x1c421100 }, 64, false, /* f16 sums, in the high half */
	  { { 0, 0x7c000000 }, { 1, 0xfc000001 }, { 9, 0x68bd0001 }, { 26, 0x76ae0001 },
	    { 64, 0xf3990001 }, { 71, 0xec150001 }, { 115, 0xe1f30001 }, { 137, 0x73430000 },
	    { 163, 0xdcf50001 }, { 199, 0x64930001 }, { 221, 0xd4230000 }, { 253, 0xfa360001 } } },
	{ { 0xcc44c018, 0x7c421100 }, 32, true, /* signed bytes, with clamp */
	  { { 0, 0x80003f12 }, { 4, 0x800025b4 }, { 7, 0x7fffe382 }, { 8, 0x800048f1 },
	    { 10, 0x80000693 }, { 13, 0x7fffe2ee }, { 14, 0x7ffffb04 }, { 63, 0x7fffffff },
	    { 127, 0x80000000 }, { 160, 0x7ffff74e }, { 192, 0x12349b35 }, { 255, 0x7fffb2ae } } },
	/* clang-format on */
};

/* The generator is a 32-bit xorshift. It has a seed, and a list to draw C and D from. */
static const struct capture_inputs {
	uint32_t seed, sums[8];
} float_inputs = { 0x12056f10,
		   { 0, 1, 0x80000000, 0x3f800001, 0xbf800001, 0x43800001, 0xc3800001,
		     0x80000001 } },
  integer_inputs = { 0x12056101,
		     { 0, 1, 0xffffffff, 0x7fffffff, 0x80000000, 0x7ffff000, 0x80001000,
		       0x12345678 } };

#endif
