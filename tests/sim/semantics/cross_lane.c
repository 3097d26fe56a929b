/*
 * Instructions that move data between lanes, against models that follow AMD's ISA documents and
 * LLVM's "AMDGPU Modifier Syntax". Sources are v0 and v2, and results go to v6.
 */
#include <string.h>

#include "models.h"

#define ROW 16
#define NO_LANE (-1)

/* A pattern's source lane: a function of the lane and of the pattern's number n. */
typedef int source_lane(int lane, int n);

#define PATTERN(name, source)            \
	static int name(int lane, int n) \
	{                                \
		(void)n;                 \
		return source;           \
	}

PATTERN(quad_perm, (lane & ~3) | (n >> lane % 4 * 2 & 3))
PATTERN(row_shl, lane % ROW + n < ROW ? lane + n : NO_LANE)
PATTERN(row_shr, lane % ROW >= n ? lane - n : NO_LANE)
PATTERN(row_ror, lane / ROW * ROW + (lane + ROW - n) % ROW)
PATTERN(row_share, lane / ROW * ROW + n)
PATTERN(row_xmask, lane ^ n)
PATTERN(wave_shift, lane + n < 64 ? lane + n : NO_LANE)
PATTERN(wave_rotate, (lane + 64 + n) % 64)
PATTERN(broadcast, lane / (n + 1) * (n + 1) - 1)
PATTERN(dpp8, (lane & ~7) | (n >> lane % 8 * 3 & 7))

/* ds_swizzle's other three forms, which stay within 32 lanes. */
PATTERN(swizzle_masks, (lane & 32) | ((((lane & n) | n >> 5) ^ n >> 10) & 31))
PATTERN(swizzle_rotate,
	(lane & 32) |
		(((lane & n) | ((n >> 10 & 1 ? lane - (n >> 5) : lane + (n >> 5)) & ~n)) & 31))
PATTERN(swizzle_fft,
	(lane & (32 | (n & 31))) | (int)reverse_bits(lane, 5) >> __builtin_popcount(n & 31))

struct move {
	source_lane *source;
	int n;
	unsigned rows_off, banks_off;
	bool reads_zero;     /* from a missing lane; otherwise nothing is written */
	bool reads_inactive; /* otherwise an inactive lane is missing */
	bool subtracts;	     /* v2 from what it reads, which shows that only v0 has moved */
	bool in_place;	     /* v6 is the source too */
};

static void move_lane(struct wave *wave, unsigned lane, const struct wave *before, const void *data)
{
	const struct move *move = data;
	int source = move->source((int)lane, move->n);
	bool found = source != NO_LANE && (move->reads_inactive || is_active(before, source));
	bool masked = (move->rows_off >> lane / ROW | move->banks_off >> lane % ROW / 4) & 1;

	if (is_active(before, lane) && !masked && (found || move->reads_zero))
		wave->v[lane][6] = (found ? before->v[source][move->in_place ? 6 : 0] : 0) -
				   (move->subtracts ? before->v[lane][2] : 0);
}

/* Four ways for each control: with and without bound_ctrl, masks, fi and an operation. */
static void check_dpp(const char *control, source_lane *source, int n, unsigned undefined_rows)
{
	for (unsigned way = 0; way < 4; way++) {
		unsigned masks = way < 2 ? 0 : (n + way) * 37 & (n + 5) * 91;
		struct move move = { .source = source,
				     .n = n,
				     .rows_off = (masks & 15) | undefined_rows,
				     .banks_off = masks >> 4 & 15,
				     .reads_zero = way % 2,
				     .reads_inactive = gpu >= GFX10 && (n + way / 2) % 2,
				     .subtracts = way >= 2,
				     .in_place = way == 1 };

		if (load_snippet("%s v6, v%d%s %s row_mask:%u bank_mask:%u%s%s",
				 move.subtracts ? "v_sub_u32_dpp" : "v_mov_b32_dpp",
				 move.in_place ? 6 : 0, move.subtracts ? ", v2" : "", control,
				 move.rows_off ^ 15, move.banks_off ^ 15,
				 move.reads_zero ? " bound_ctrl:1" : "",
				 move.reads_inactive ? " fi:1" : ""))
			compare_waves(move_lane, &move);
	}
}

static void dpp_moves_within_rows_and_waves(void)
{
	for (int n = 0; n < 256; n += 27)
		check_dpp(text("quad_perm:[%d,%d,%d,%d]", n & 3, n >> 2 & 3, n >> 4 & 3, n >> 6),
			  quad_perm, n, 0);
	for (int n = 1; n < ROW; n++) {
		check_dpp(text("row_shl:%d", n), row_shl, n, 0);
		check_dpp(text("row_shr:%d", n), row_shr, n, 0);
		check_dpp(text("row_ror:%d", n), row_ror, n, 0);
	}
	check_dpp("row_mirror", row_xmask, 15, 0);
	check_dpp("row_half_mirror", row_xmask, 7, 0);
	for (int n = 0; n < ROW && gpu >= GFX90A; n++) {
		check_dpp(text(gpu >= GFX10 ? "row_share:%d" : "row_newbcast:%d", n), row_share, n,
			  0);
		if (gpu >= GFX10)
			check_dpp(text("row_xmask:%d", n), row_xmask, n, 0);
	}
	if (gpu >= GFX10)
		return;
	check_dpp("wave_shl:1", wave_shift, 1, 0);
	check_dpp("wave_shr:1", wave_shift, -1, 0);
	check_dpp("wave_rol:1", wave_rotate, 1, 0);
	check_dpp("wave_ror:1", wave_rotate, -1, 0);
	check_dpp("row_bcast:15", broadcast, 15, 0x1);
	check_dpp("row_bcast:31", broadcast, 31, 0x3);
}

static void dpp8_moves_within_eight_lanes(void)
{
	static const char *const forms[] = { "v_mov_b32_dpp v6, v0", "v_sub_nc_u32_dpp v6, v0, v2",
					     "v_sub_nc_u32_e64_dpp v6, v0, v2" };

	for (int i = 0; i < 12 && gpu >= GFX10; i++) {
		int form = i % (gpu >= GFX11 ? 3 : 2);
		int n = 076543210 ^ (i * 01234567 & 077777777);
		struct move move = { dpp8, n, .reads_zero = true, .reads_inactive = i % 2,
				     .subtracts = form };

		if (load_snippet("%s dpp8:[%d,%d,%d,%d,%d,%d,%d,%d] fi:%d", forms[form], n & 7,
				 n >> 3 & 7, n >> 6 & 7, n >> 9 & 7, n >> 12 & 7, n >> 15 & 7,
				 n >> 18 & 7, n >> 21, move.reads_inactive))
			compare_waves(move_lane, &move);
	}
}

#define SELECTORS UINT64_C(0x3c0f59e1b7742da8)
PATTERN(permlane, ((lane / ROW * ROW) ^ n) + (int)(SELECTORS >> lane % ROW * 4 & 15))

static void permlane_gathers_within_and_across_rows(void)
{
	if (gpu < GFX10)
		return;
	for (int way = 0; way < 8; way++) {
		struct move move = { permlane, way & 4 ? ROW : 0, .reads_inactive = way & 1,
				     .reads_zero = way & 2 };

		if (load_snippet("s_mov_b32 s0, %#x\ns_mov_b32 s1, %#x\n"
				 "v_permlane%s16_b32 v6, v0, s0, s1 op_sel:[%d,%d]",
				 (u32)SELECTORS, (u32)(SELECTORS >> 32), move.n ? "x" : "",
				 move.reads_inactive, move.reads_zero))
			compare_waves(move_lane, &move);
	}
	/* In wave32 it does nothing. */
	if (gpu >= GFX11 && load_snippet("v_permlane64_b32 v6, v0"))
		compare_waves(move_lane, &(struct move){ row_xmask, 32, .reads_inactive = true,
							 .rows_off = lanes == 32 ? 15 : 0 });
}

static void check_swizzle(int form, source_lane *source, int n)
{
	if (load_snippet("ds_swizzle_b32 v6, v0 offset:%#x", form | n))
		compare_waves(move_lane, &(struct move){ source, n, .reads_zero = true });
}

static void ds_swizzle_has_four_forms(void)
{
	for (int i = 0; i < 16; i++) {
		check_swizzle(0, swizzle_masks, (i * 0x1357 + 31) & 0x7fff);
		check_swizzle(0x8000, quad_perm, i * 45 & 0xff);
		check_swizzle(0xc000, swizzle_rotate, (i * 0xa0 & 0x7e0) | (0x1f0 >> i % 4 & 0x1c));
		check_swizzle(0xe000, swizzle_fft, i * 2 + i % 2);
	}
}

/* The address counts bytes. gfx10 and gfx11 treat a wave64 as two waves of 32. */
static unsigned addressed_lane(const struct wave *wave, unsigned lane, const unsigned *offset)
{
	unsigned reach = gpu_is_within(GFX10, GFX115) ? 32 : lanes;

	return lane / reach * reach + (wave->v[lane][2] + *offset) / 4 % reach;
}

static void pull(struct wave *wave, unsigned lane, const struct wave *before, const void *offset)
{
	unsigned source = addressed_lane(before, lane, offset);

	if (is_active(before, lane))
		wave->v[lane][6] = is_active(before, source) ? before->v[source][0] : 0;
}

/* Of several senders the highest lane wins in AMD's pseudocode, though the prose promises less. */
static void push(struct wave *wave, unsigned lane, const struct wave *before, const void *offset)
{
	if (!is_active(before, lane))
		return;
	wave->v[lane][6] = 0;
	for (unsigned sender = 0; sender < lanes; sender++)
		if (is_active(before, sender) && addressed_lane(before, sender, offset) == lane)
			wave->v[lane][6] = before->v[sender][0];
}

static void ds_permute_pushes_and_ds_bpermute_pulls(void)
{
	for (unsigned offset = 0; offset < 400; offset += 132) {
		if (load_snippet("ds_permute_b32 v6, v2, v0 offset:%u", offset))
			compare_waves(push, &offset);
		if (load_snippet("ds_bpermute_b32 v6, v2, v0 offset:%u", offset))
			compare_waves(pull, &offset);
	}
}

static void read_lane(struct wave *wave, unsigned lane, const struct wave *before, const void *data)
{
	(void)data;
	wave->v[lane][6] = before->v[before->v[5][2] % lanes][0];
	wave->v[lane][7] = before->v[before->exec ? trailing_zeros(before->exec) : 0][0];
}

static void write_lane(struct wave *wave, unsigned lane, const struct wave *before,
		       const void *data)
{
	(void)data;
	if (lane == before->v[5][2] % lanes)
		wave->v[lane][6] = 12345;
}

static void count_below(struct wave *wave, unsigned lane, const struct wave *before,
			const void *data)
{
	const u32 *v = before->v[lane];

	(void)data;
	if (is_active(before, lane))
		wave->v[lane][6] = __builtin_popcountll(read_pair(v) & low_bits(lane)) + v[2];
}

/* The lane's number is v2 of lane 5. The s_nops are wait states that the hardware needs. */
static void single_lanes_are_reached_whatever_exec_is(void)
{
	if (load_snippet("v_readlane_b32 s0, v2, 5\ns_nop 4\nv_readlane_b32 s1, v0, s0\n"
			 "v_readfirstlane_b32 s2, v0\ns_nop 4\n"
			 "all_lanes\nv_mov_b32 v6, s1\nv_mov_b32 v7, s2\nchosen_lanes"))
		compare_waves(read_lane, NULL);
	if (load_snippet("v_readlane_b32 s0, v2, 5\ns_mov_b32 m0, s0\ns_mov_b32 s1, 12345\n"
			 "s_nop 4\nv_writelane_b32 v6, s1, m0"))
		compare_waves(write_lane, NULL);
}

static void mbcnt_counts_the_bits_below_a_lane(void)
{
	if (load_snippet("v_mbcnt_lo_u32_b32 v6, v0, v2\nv_mbcnt_hi_u32_b32 v6, v1, v6"))
		compare_waves(count_below, NULL);
}

static void set_bit(uint64_t *mask, unsigned lane, bool value)
{
	*mask = (*mask & ~(UINT64_C(1) << lane)) | (u64)value << lane;
}

/* gfx9's v_cmpx writes VCC as well as EXEC. */
static void ballot(struct wave *wave, unsigned lane, const struct wave *before, const void *code)
{
	bool vote = is_active(before, lane) && before->v[lane][0] < before->v[lane][2];
	bool is_cmpx = strstr(code, "cmpx");

	if (is_cmpx)
		set_bit(&wave->exec, lane, vote);
	if (!is_cmpx || gpu < GFX10)
		set_bit(&wave->vcc, lane, vote);
}

static void ballots_are_zero_for_inactive_lanes(void)
{
	const char *const codes[] = {
		"v_cmp_lt_u32_e32 VCC, v0, v2",
		"v_cmp_gt_u32_e64 VCC, v2, v0",
		"v_sub_co_u32 v24, VCC, v0, v2",
		gpu >= GFX10 ? "v_cmpx_lt_u32_e32 v0, v2" : "v_cmpx_lt_u32_e32 vcc, v0, v2",
		gpu >= GFX10 ? "v_cmpx_lt_u32_e64 v0, v2" : "v_cmpx_lt_u32_e64 vcc, v0, v2",
	};

	for (size_t i = 0; i < COUNT_OF(codes); i++)
		if (load_snippet("%s", codes[i]))
			compare_waves(ballot, codes[i]);
}

/* A lane whose source is missing writes a 0, where other instructions would write nothing. */
static void dpp_ballot(struct wave *wave, unsigned lane, const struct wave *before,
		       const void *data)
{
	int source = row_shr((int)lane, 3);

	(void)data;
	set_bit(&wave->vcc, lane,
		is_active(before, lane) && source != NO_LANE && is_active(before, source) &&
			before->v[source][0] < before->v[lane][2]);
}

static void dpp_comparisons_write_the_whole_mask(void)
{
	if (gpu >= GFX11 && load_snippet("v_cmp_lt_u32_dpp VCC, v0, v2 row_shr:3"))
		compare_waves(dpp_ballot, NULL);
}

/* A truth table's bit is chosen by twice the source's bit plus EXEC's. */
static const struct save_exec {
	const char *name;
	unsigned truth;
} save_execs[] = {
	{ "and", 0x8 },	 { "or", 0xe },	   { "xor", 0x6 },   { "nand", 0x7 }, { "nor", 0x1 },
	{ "xnor", 0x9 }, { "andn1", 0x2 }, { "andn2", 0x4 }, { "orn1", 0xb }, { "orn2", 0xd },
};

static void save_exec(struct wave *wave, unsigned lane, const struct wave *before, const void *data)
{
	const struct save_exec *operation = data;
	unsigned row = 2 * (before->vcc >> lane & 1) + is_active(before, lane);

	set_bit(&wave->exec, lane, operation->truth >> row & 1);
	set_bit(&wave->vcc, lane, is_active(before, lane));
}

static void saveexec_combines_a_mask_with_exec(void)
{
	for (size_t i = 0; i < COUNT_OF(save_execs); i++)
		if (load_snippet("s_%s_saveexec_b%u VCC, VCC", save_execs[i].name, lanes))
			compare_waves(save_exec, &save_execs[i]);
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(dpp_moves_within_rows_and_waves),
		CHECKS(dpp8_moves_within_eight_lanes),
		CHECKS(permlane_gathers_within_and_across_rows),
		CHECKS(ds_swizzle_has_four_forms),
		CHECKS(ds_permute_pushes_and_ds_bpermute_pulls),
		CHECKS(single_lanes_are_reached_whatever_exec_is),
		CHECKS(mbcnt_counts_the_bits_below_a_lane),
		CHECKS(ballots_are_zero_for_inactive_lanes),
		CHECKS(dpp_comparisons_write_the_whole_mask),
		CHECKS(saveexec_combines_a_mask_with_exec),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
