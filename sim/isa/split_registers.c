/* The fields are those of Linux's cwsr_trap_handler_gfx12.asm and ROCr's trap_handler_gfx12.s. */
#include "isa/split_registers.h"
#include "isa/core.h"

#define OLD_TRAPSTS 3
#define STATUS_WAVE64 (1U << 29)

enum word {
	IN_MODE,
	IN_STATUS,
	IN_TRAPSTS,
	IN_SCHEDULING_MODE,
	WORDS
};

enum writer {
	ANYONE,
	HANDLER,
	NOBODY
};

/* Some adjacent bits of one of the wave's words, and where a register shows the first of them. */
static const struct view {
	uint8_t id;
	uint8_t first;
	uint8_t word;
	uint8_t writer;
	uint32_t bits;
} views[] = {
	{ SPLIT_MODE, 0, IN_MODE, ANYONE, MODE_ROUNDING | MODE_DENORMALS },
	{ SPLIT_MODE, 23, IN_MODE, ANYONE, MODE_FP16_OVERFLOW | MODE_SCALAR_PREFETCH },
	{ SPLIT_STATUS, 5, IN_STATUS, NOBODY, STATUS_PRIV | STATUS_TRAP_EN },
	{ SPLIT_STATUS, 9, IN_STATUS, NOBODY, STATUS_EXECZ | STATUS_VCCZ | STATUS_IN_GROUP },
	{ SPLIT_STATUS, 16, IN_STATUS, NOBODY, STATUS_VALID },
	{ SPLIT_STATUS, 23, IN_STATUS, NOBODY, STATUS_FATAL_HALT | STATUS_NO_VGPRS },
	{ SPLIT_STATUS, 29, IN_STATUS, NOBODY, STATUS_WAVE64 },
	{ SPLIT_STATE_PRIV, 2, IN_STATUS, HANDLER, STATUS_BARRIER_COMPLETE },
	{ SPLIT_STATE_PRIV, 9, IN_STATUS, HANDLER,
	  STATUS_SCC | STATUS_SPI_PRIORITY | STATUS_USER_PRIORITY },
	{ SPLIT_STATE_PRIV, 14, IN_STATUS, HANDLER, STATUS_HALT },
	{ SPLIT_STATE_PRIV, 15, IN_STATUS, HANDLER, STATUS_ECC_ERROR },
	{ SPLIT_EXCP_FLAG_PRIV, 0, IN_TRAPSTS, HANDLER, TRAPSTS_WATCH_0 },
	{ SPLIT_EXCP_FLAG_PRIV, 1, IN_TRAPSTS, HANDLER, TRAPSTS_WATCHES & ~TRAPSTS_WATCH_0 },
	{ SPLIT_EXCP_FLAG_PRIV, 4, IN_TRAPSTS, HANDLER, TRAPSTS_MEM_VIOL },
	{ SPLIT_EXCP_FLAG_PRIV, 6, IN_TRAPSTS, HANDLER, TRAPSTS_ILLEGAL_INST },
	{ SPLIT_EXCP_FLAG_PRIV, 8, IN_TRAPSTS, HANDLER, TRAPSTS_START_GFX11 | TRAPSTS_END_GFX11 },
	{ SPLIT_EXCP_FLAG_PRIV, 11, IN_TRAPSTS, HANDLER, TRAPSTS_STEP_GFX11 },
	{ SPLIT_EXCP_FLAG_PRIV, 12, IN_TRAPSTS, HANDLER, TRAPSTS_XNACK_ERROR },
	{ SPLIT_EXCP_FLAG_USER, 0, IN_TRAPSTS, ANYONE, TRAPSTS_MATH },
	{ SPLIT_TRAP_CTRL, 0, IN_MODE, HANDLER, MODE_MATH | MODE_WATCH },
	{ SPLIT_TRAP_CTRL, 8, IN_MODE, HANDLER, MODE_TRAP_AT_END },
	{ SPLIT_TRAP_CTRL, 9, IN_MODE, HANDLER, MODE_STEP },
	{ SPLIT_SCHED_MODE, 0, IN_SCHEDULING_MODE, ANYONE, 0x3 },
};

bool is_split_register(unsigned id)
{
	for (const struct view *view = views; view < views + COUNT_OF(views); view++)
		if (view->id == id)
			return true;
	return id == OLD_TRAPSTS;
}

uint32_t read_split_register(const struct wave *wave, unsigned id)
{
	const uint32_t words[WORDS] = { wave->mode,
					read_status(wave) | (wave->lanes == 64 ? STATUS_WAVE64 : 0),
					wave->trap_status, wave->scheduling_mode };
	uint32_t value = 0;

	for (const struct view *view = views; view < views + COUNT_OF(views); view++)
		if (view->id == id)
			value |= (words[view->word] & view->bits) >> __builtin_ctz(view->bits)
									     << view->first;
	return value;
}

void write_split_register(struct wave *wave, unsigned id, uint32_t value, bool privileged)
{
	uint32_t status = wave->status | (wave->scc ? STATUS_SCC : 0);
	uint32_t *const words[WORDS] = { &wave->mode, &status, &wave->trap_status,
					 &wave->scheduling_mode };

	for (const struct view *view = views; view < views + COUNT_OF(views); view++)
		if (view->id == id && view->writer <= (privileged ? HANDLER : ANYONE))
			*words[view->word] = merge_bits(
				*words[view->word],
				value >> view->first << __builtin_ctz(view->bits), view->bits);
	wave->status = status & ~STATUS_SCC;
	wave->scc = status & STATUS_SCC;
}
