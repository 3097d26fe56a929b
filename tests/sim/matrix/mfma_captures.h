/*
 * Results that were captured on an AMD Instinct MI300X, a choice from ROCm/rocm-systems
 * (emulation/rocjitsu/tests/fixtures/float_dot/cdna3_mfma_cases.h; MIT licence). Each has a row of
 * A and a column of B in the elements' own bits, then C and D.
 */
#ifndef TESTS_SIM_MATRIX_MFMA_CAPTURES_H
#define TESTS_SIM_MATRIX_MFMA_CAPTURES_H

#include <stdint.h>

static const struct capture {
	const char *name, *a, *b;
	uint32_t c, d;
} captures[] = {
	{ "v_mfma_f32_32x32x8_f16", "34e2 3699 3b4a aaa1 388b 38b4 b0d3 a402",
	  "b7a3 37b5 bae0 b40b 3ae4 349f a89e 39b7", 0xbf0b5907, 0xbf1bace5 },
	{ "v_mfma_f32_32x32x8_f16", "a482 743c f65e 409e 1e1f 4314 3de0 f57b",
	  "042e 655e ae64 f59b 6651 ca12 74f6 a778", 0x3ccc7c08, 0x4bb5a950 },
	{ "v_mfma_f32_32x32x8_f16", "e400 6400 b800 6400 4200 3c00 3c01 c200",
	  "bc01 e400 3c00 6400 3800 8000 3800 e400", 0xba800000, 0x45801380 },
	{ "v_mfma_f32_32x32x8_f16", "7bff b374 bb51 305a fbff 330a 3a4e 7c00",
	  "b305 b308 bbc8 b5f5 2ba7 3af2 af91 b6c8", 0x7fc00000, 0xffc00000 },
	{ "v_mfma_f32_16x16x16_f16",
	  "cb23 0a03 49f8 2967 34cf b768 a94a 3edc 3fb6 5c52 a838 a05b b5a1 b046 6f42 8707",
	  "77da e91f 701d f771 3e02 c63a ac98 be2c e60d a195 20fd 8cb6 c973 652f aaf9 3063",
	  0x47e146a7, 0xc8722c1f },
	{ "v_mfma_f32_16x16x16_f16",
	  "ba82 3bf6 b616 374b 2f94 3b99 3b73 a072 ad8e baaf 3a0b 3618 bb05 3b81 397a 36fc",
	  "38a9 0001 34fb b703 0001 b96b b4d6 ba67 30e9 3966 b52b ba87 3301 3913 0001 bade",
	  0xbe67faeb, 0xc0428d29 },
	{ "v_mfma_f32_32x32x4_2b_f16", "e536 6a8f 72b5 4bf5", "5bf4 9a9e d0e7 a30d", 0x304c0206,
	  0xc95668ed },
	{ "v_mfma_f32_32x32x4_2b_f16", "bb56 397f b50f 36ad", "2cf7 fc00 0001 3b3e", 0xbf77cb96,
	  0xff800000 },
	{ "v_mfma_f32_16x16x4_4b_f16", "e400 3c01 e400 ba00", "0000 1400 6400 b800", 0xba800000,
	  0xc97ffffb },
	{ "v_mfma_f32_4x4x4_16b_f16", "1a3a 4ff6 0836 3c62", "4197 a8c9 a258 b6a4", 0xa6abbed2,
	  0xbfd17fc4 },
	{ "v_mfma_f32_32x32x8_bf16", "3e9c 3ed3 3f69 bd54 3f11 3f16 be1a bc80",
	  "3f6a bf60 bf5b 3e45 bea8 3f0f bea1 3f33", 0x3ed7cc17, 0xbe8af089 },
	{ "v_mfma_f32_32x32x8_bf16", "ce10 3587 a5cc 2294 5cc4 2562 5bbc d42f",
	  "da5a c290 2ffc c323 3795 cd35 c378 dd64", 0xd91c35b7, 0x721bdc1e },
	{ "v_mfma_f32_32x32x8_bf16", "7f62 be6e bf6a 3e0b ff62 3e61 3f4a 7f80",
	  "be8d 3e64 beb2 bf61 beb6 3f37 bf42 3d51", 0xbcf13631, 0x7f800000 },
	{ "v_mfma_f32_16x16x16_bf16",
	  "a3e4 4ac0 4f3f 592d 271a a66d d9a9 37db 4df7 2c0a c387 ba0b d634 cf89 4668 b561",
	  "c35d ce2b d7e7 c3d0 d429 affb 587f 2e18 bba9 4d09 2975 d003 3417 5434 34b6 c7b4",
	  0x26c3acf0, 0xf2a85702 },
	{ "v_mfma_f32_32x32x4_xf32", "28bfff7a d11063b5 c6a4d2c5 d0265d81",
	  "5377e041 54651ffd ae5aa50e 50c57a63", 0xc7a213ad, 0xe60165f7 },
	{ "v_mfma_f32_16x16x8_xf32",
	  "3e9c41a2 3ed322db 3ed7cc17 3e36c081 bf157fd5 bf5e5f72 be407a6f 3f2ac957",
	  "bc7654b7 beaa396c 3f60c4a5 3eede339 3d028c38 3e0567fe 3ee5e9cc 3e01bf8a", 0x3f693ce1,
	  0x3f8b9e2b },
	{ "v_mfma_f32_32x32x16_fp8_fp8", "f4 cf fc 42 fd fc 48 15 8e 9a dd 47 e0 b8 63 d2",
	  "78 9d 60 b2 7c fd b1 2e 41 30 b9 af b0 06 3c 16", 0x3f5f3170, 0xc66f92b6 },
	{ "v_mfma_f32_32x32x16_fp8_fp8", "1c 3e 1f 17 74 5c c0 f3 b9 09 67 5b 48 7a 41 6e",
	  "a1 97 6a 5c a0 c0 9f ec e0 17 e7 44 27 31 91 dc", 0xb549d188, 0x4529370a },
	{ "v_mfma_f32_32x32x16_fp8_fp8", "9f 03 cc c1 af eb d2 d2 f7 65 d5 63 6e 81 8e ad",
	  "5c e0 24 bc 88 fe 95 cb 4d 33 9c 38 00 cd c5 bd", 0xbea211b9, 0x46146f3a },
	{ "v_mfma_f32_32x32x16_bf8_bf8", "f4 cf fc 42 fd fc 48 15 8e 9a dd 47 e0 b8 63 d2",
	  "78 9d 60 b2 7c fd b1 2e 41 30 b9 af b0 06 3c 16", 0x3f5f3170, 0xcd07fff4 },
	{ "v_mfma_f32_32x32x16_bf8_bf8", "1c 3e 1f 17 74 5c c0 f3 b9 09 67 5b 48 7a 41 6e",
	  "f1 fc 0b d1 2f 6c e6 65 30 99 93 0b 10 6e fb 71", 0x5270fb67, 0x5271101b },
	{ "v_mfma_f32_32x32x16_bf8_bf8", "d9 7d df 78 1d 4a 40 63 b7 db f3 01 42 1b 68 7c",
	  "4d 8e b4 40 96 0a 9e c4 8b 73 0c d3 fd 73 8c 78", 0x7f800000, 0x7f800000 },
	{ "v_mfma_f32_32x32x16_fp8_bf8", "1c 3e 1f 17 74 5c c0 f3 b9 09 67 5b 48 7a 41 6e",
	  "7d 1e 6b f1 89 c2 7a cd 05 9d 70 a5 75 f6 a4 37", 0xbe90d224, 0xc9e12a1a },
};

#endif
