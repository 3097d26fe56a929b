/* The instruction is patched into a kernel that loads the registers and stores them back. */
#include "sim/matrix/bench.h"

#include <stdio.h>
#include <string.h>

#define MARK 0xbf807abcU /* an s_nop that nothing else uses */
#define SCALES_PREFIX 0xd3ac

/* The arguments: the registers' size in bytes and their number, and whether there are AGPRs. */
static const char frame[] =
	".set FILE, %zu\n .set COUNT, %u\n .set AGPRS, %d\n"
	"s_load_dwordx2 s[4:5], s[0:1], 0\n s_waitcnt lgkmcnt(0)\n"
	"s_load_dword s6, s[4:5], 2 * FILE\n v_lshlrev_b32 v60, 2, v0\n"
	".set n, 0\n .rept COUNT\n"
	"  v_add_u32 v61, 256 * n, v60\n global_load_dword v[n], v61, s[4:5]\n"
	"  .if AGPRS\n v_add_u32 v61, FILE, v61\n global_load_dword v62, v61, s[4:5]\n"
	"    s_waitcnt vmcnt(0)\n v_accvgpr_write_b32 a[n], v62\n .endif\n"
	".set n, n + 1\n .endr\n"
	"s_waitcnt vmcnt(0) lgkmcnt(0)\n s_setreg_b32 hwreg(HW_REG_MODE, 0, 24), s6\n"
	"s_mov_b32 exec_lo, 0x55555555\n .rept 4\n s_nop 0x7abc\n .endr\n s_mov_b32 exec_lo, -1\n"
	".set n, 0\n .rept COUNT\n"
	"  v_add_u32 v61, 256 * n, v60\n global_store_dword v61, v[n], s[4:5]\n"
	"  .if AGPRS\n v_add_u32 v61, FILE, v61\n v_accvgpr_read_b32 v62, a[n]\n"
	"    global_store_dword v61, v62, s[4:5]\n .endif\n"
	".set n, n + 1\n .endr\n";

struct bench bench_open(const char *target, unsigned lanes)
{
	struct bench bench = { .rig = rig_open(target), .lanes = lanes };
	char text[sizeof(frame) + 32];

	snprintf(text, sizeof(text), frame, sizeof(register_file), BENCH_REGISTERS,
		 !is_rdna(target));
	bench.kernel = rig_assemble_kernel(bench.rig, text, lanes);
	/* Twice the rig's registers, in RSRC1, which makes the second half AGPRs. */
	if (has_unified_registers(target))
		bench.kernel[48] |= 15;
	for (bench.slot = (uint32_t *)bench.kernel; *bench.slot != MARK;)
		bench.slot++;
	bench.registers = rig_allocate(bench.rig, sizeof(*bench.registers));
	bench.arguments = rig_allocate(bench.rig, sizeof(*bench.arguments));
	*bench.arguments = (uintptr_t)bench.registers;
	return bench;
}

const uint32_t *bench_assemble(const struct bench *bench, const char *text)
{
	return rig_assemble(bench->rig, text, bench->lanes);
}

unsigned instruction_words(const uint32_t *words)
{
	return words[0] >> 16 == SCALES_PREFIX ? 4 : 2;
}

void bench_run(const struct bench *bench, const uint32_t *words, struct registers *registers)
{
	bench->slot[2] = bench->slot[3] = MARK;
	memcpy(bench->slot, words, instruction_words(words) * sizeof(*words));
	isa_gpu_invalidate_code(bench->rig->gpu);
	*bench->registers = *registers;
	rig_run(bench->rig, (struct rig_launch){ .kernel = bench->kernel,
						 .grid = { bench->lanes },
						 .block = { bench->lanes },
						 .arguments = bench->arguments });
	*registers = *bench->registers;
}

void expect_registers(const struct bench *bench, const char *text, const struct registers *actual,
		      const struct registers *expected)
{
	for (unsigned i = 0; i < 2 * BENCH_REGISTERS * bench->lanes; i++) {
		const unsigned lane = i % bench->lanes, n = i / bench->lanes % BENCH_REGISTERS;
		const bool is_agpr = i >= BENCH_REGISTERS * bench->lanes;
		const uint32_t got = (is_agpr ? actual->a : actual->v)[n][lane];
		const uint32_t wanted = (is_agpr ? expected->a : expected->v)[n][lane];

		if (got != wanted)
			fail_test("%s on %s, MODE %#x: %c%u of lane %u is %#x, not %#x", text,
				  bench->rig->target, expected->mode, is_agpr ? 'a' : 'v', n, lane,
				  got, wanted);
	}
}

uint64_t read_item(const register_file file, unsigned first, unsigned lane, unsigned item,
		   unsigned bits)
{
	const unsigned n = first + item * bits / 32;
	const unsigned shift = item * bits % 32;
	const uint64_t pair =
		file[n][lane] | (shift + bits > 32 ? (uint64_t)file[n + 1][lane] << 32 : 0);

	return pair >> shift & UINT64_MAX >> (64 - bits);
}

void write_item(register_file file, unsigned first, unsigned lane, unsigned item, unsigned bits,
		uint64_t value)
{
	const uint64_t change = value ^ read_item(file, first, lane, item, bits);
	const unsigned n = first + item * bits / 32;

	file[n][lane] ^= (uint32_t)(change << item * bits % 32);
	if (item * bits % 32 + bits > 32)
		file[n + 1][lane] ^= (uint32_t)(change << item * bits % 32 >> 32);
}

/* Marsaglia's xorshift, with Vigna's multiplier. */
uint64_t random_word(void)
{
	static uint64_t state = 1;

	state ^= state >> 12;
	state ^= state << 25;
	state ^= state >> 27;
	return state * UINT64_C(0x2545f4914f6cdd1d);
}

void randomise_registers(struct registers *registers)
{
	for (unsigned i = 0; i < BENCH_REGISTERS * 64; i++) {
		registers->v[i / 64][i % 64] = random_word() >> 32;
		registers->a[i / 64][i % 64] = random_word() >> 32;
	}
}
