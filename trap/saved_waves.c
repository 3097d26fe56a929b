/*
 * Decodes a save area. Its control stack has a word for each wave, and before a run of waves a word
 * with their sizes; the waves' records lie above it, the first at the top. The layouts are those
 * that Linux's first-level handlers write and that ROCdbgapi reads (src/architecture.cpp).
 */
#include "trap/saved_waves.h"

#define BIT(position) (1U << (position))

#define STACK_PREAMBLE_WORDS 2
#define IS_EVENT BIT(30)
#define IS_SIZES BIT(31)
#define GFX11_IS_WAVE32 BIT(24)
#define LDS_GRANULE 512
#define HARDWARE_WORDS 16
#define TTMP_WORDS 16
#define GFX9_GAP_WORDS 16
#define GFX11_SGPR_SLOTS 128
#define END_OF_VCC 108
#define GFX9_SGPRS 102

struct field {
	uint8_t shift, width;
};

enum accumulators {
	NO_AGPRS,
	AS_MANY_AGPRS,
	AGPRS_AFTER_VGPRS
};

struct save_format {
	bool is_gfx11, is_gfx94x;
	enum accumulators accumulators;
	struct field lds, engine;
	uint32_t step_mask; /* in TRAPSTS */
};

static const struct save_format gfx9 = { .lds = { 9, 9 }, .engine = { 11, 2 } };
static const struct save_format gfx908 = { .accumulators = AS_MANY_AGPRS, { 9, 9 }, { 11, 3 } };
static const struct save_format gfx90a = { .accumulators = AGPRS_AFTER_VGPRS, { 9, 8 }, { 9, 3 } };
static const struct save_format gfx94x = {
	.is_gfx94x = true, AGPRS_AFTER_VGPRS, { 9, 8 }, { 9, 2 }, TRAPSTS_GFX94X_STEP_MASK
};
static const struct save_format gfx11 = {
	.is_gfx11 = true, .lds = { 10, 8 }, { 24, 3 }, TRAPSTS_GFX11_STEP_MASK
};

const struct save_format *save_format_of(uint32_t version)
{
	if (version >= 110000)
		return &gfx11;
	if (version >= 90400)
		return &gfx94x;
	if (version == 90010)
		return &gfx90a;
	return version == 90008 ? &gfx908 : &gfx9;
}

uint32_t encode_end(const struct save_format *format)
{
	return format->is_gfx11 ? 0xbfb00000 : 0xbf810000;
}

uint32_t encode_trap(const struct save_format *format, uint32_t id)
{
	return (format->is_gfx11 ? 0xbf900000 : 0xbf920000) | id;
}

static uint32_t bits(uint32_t word, unsigned shift, unsigned width)
{
	return word >> shift & (BIT(width) - 1);
}

struct walk {
	uint32_t *bottom, *top; /* of the records that are left */
	uint32_t sizes;
	uint8_t *lds; /* which only a group's first wave has saved */
	uint32_t lds_size;
};

/* Returns NULL from the first time that too little is left. */
static uint32_t *take(struct walk *walk, size_t words)
{
	walk->top =
		walk->top && words <= (size_t)(walk->top - walk->bottom) ? walk->top - words : NULL;
	return walk->top;
}

static void count_vector_registers(struct saved_wave *wave, uint32_t sizes)
{
	uint32_t granules = bits(sizes, 0, 6) + 1;

	wave->lanes = wave->format->is_gfx11 && sizes & GFX11_IS_WAVE32 ? 32 : 64;
	wave->vgpr_count = granules * (wave->lanes == 32 ? 8 : 4);
	if (wave->format->accumulators == AS_MANY_AGPRS)
		wave->agpr_count = wave->vgpr_count;
	if (wave->format->accumulators == AGPRS_AFTER_VGPRS) {
		wave->vgpr_count = 4 * (bits(sizes, 24, 6) + 1);
		wave->agpr_count = 8 * granules - wave->vgpr_count;
	}
}

/* Takes the record's parts from the top down. */
static bool read_record(struct walk *walk, uint32_t entry, struct saved_wave *wave)
{
	const struct save_format *format = wave->format;
	bool is_gfx11 = format->is_gfx11, is_first = entry & BIT(is_gfx11 ? 12 : 17);
	uint32_t slots = is_gfx11 ? GFX11_SGPR_SLOTS : 16 * bits(walk->sizes, 6, 3);
	uint32_t shared_vgprs = is_gfx11 ? 8 * bits(walk->sizes, 26, 4) : 0;

	count_vector_registers(wave, walk->sizes);
	take(walk, is_gfx11 ? 0 : GFX9_GAP_WORDS);
	if (is_first) {
		walk->lds_size =
			LDS_GRANULE * bits(walk->sizes, format->lds.shift, format->lds.width);
		walk->lds = (uint8_t *)take(walk, walk->lds_size / 4);
	}
	wave->lds = walk->lds;
	wave->lds_size = walk->lds_size;
	wave->ttmps = take(walk, TTMP_WORDS);
	wave->m0 = take(walk, HARDWARE_WORDS);
	wave->sgprs = take(walk, slots);
	take(walk, (size_t)shared_vgprs * 32);
	wave->agprs = take(walk, (size_t)wave->agpr_count * wave->lanes);
	wave->vgprs = take(walk, (size_t)wave->vgpr_count * wave->lanes);
	if (!walk->top || !walk->lds || !slots)
		return false;

	wave->raw_pc = wave->m0 + 1;
	wave->exec = wave->m0 + 3;
	wave->status = wave->m0 + 5;
	wave->trap_status = wave->m0 + 6;
	wave->mode = wave->m0 + (is_gfx11 ? 8 : 9);
	wave->sgpr_count = (slots < END_OF_VCC ? slots : END_OF_VCC) - 2;
	wave->vcc = wave->sgprs + wave->sgpr_count;
	if (!is_gfx11 && wave->sgpr_count > GFX9_SGPRS)
		wave->sgpr_count = GFX9_SGPRS;
	wave->has_scratch = entry & BIT(is_gfx11 ? 11 : 15);
	wave->scratch_slot = bits(entry, 0, is_gfx11 ? 10 : 9);
	wave->engine = bits(entry, format->engine.shift, format->engine.width);
	return true;
}

bool saved_waves_visit(const struct save_format *format, void *part, size_t size,
		       saved_wave_visitor *visit, void *context)
{
	uint32_t *words = part;
	uint64_t stack = words[0], stack_size = words[1], end = words[2], data_size = words[3];

	if (data_size == 0)
		return true;
	if (end > size || stack + stack_size + data_size != end)
		return false;

	struct walk walk = { .bottom = words + (stack + stack_size) / 4, .top = words + end / 4 };

	for (uint32_t *entry = words + stack / 4 + STACK_PREAMBLE_WORDS; entry < walk.bottom;
	     entry++) {
		struct saved_wave wave = { .format = format };

		if (*entry & IS_EVENT)
			continue;
		if (*entry & IS_SIZES) {
			walk.sizes = *entry;
			entry += format->is_gfx11; /* which has a second word */
		} else if (!read_record(&walk, *entry, &wave) || !visit(&wave, context)) {
			return false;
		}
	}
	return walk.top == walk.bottom;
}

bool saved_wave_is_stopped(const struct saved_wave *wave)
{
	return *wave->status & BIT(STATUS_SKIP_EXPORT) && wave->ttmps[6] & BIT(TTMP6_STOPPED);
}

uint32_t saved_wave_trap_id(const struct saved_wave *wave)
{
	return saved_wave_is_stopped(wave)
		       ? bits(wave->ttmps[6], TTMP6_TRAP_ID_SHIFT, TTMP6_TRAP_ID_WIDTH)
		       : 0;
}

static bool is_parked(const struct saved_wave *wave)
{
	return saved_wave_is_stopped(wave) && !wave->format->is_gfx94x;
}

uint64_t saved_wave_pc(const struct saved_wave *wave)
{
	if (!is_parked(wave))
		return wave->raw_pc[0] | (uint64_t)bits(wave->raw_pc[1], 0, TTMP1_PC_HIGH_WIDTH)
						 << 32;

	uint64_t high = bits(wave->ttmps[11], TTMP11_PARKED_PC_HIGH_SHIFT, TTMP1_PC_HIGH_WIDTH);

	return wave->ttmps[7] | high << 32;
}

void saved_wave_set_pc(const struct saved_wave *wave, uint64_t pc)
{
	uint32_t high = bits((uint32_t)(pc >> 32), 0, TTMP1_PC_HIGH_WIDTH);
	uint32_t mask = BIT(TTMP1_PC_HIGH_WIDTH) - 1;

	if (is_parked(wave)) {
		wave->ttmps[7] = (uint32_t)pc;
		wave->ttmps[11] &= ~(mask << TTMP11_PARKED_PC_HIGH_SHIFT);
		wave->ttmps[11] |= high << TTMP11_PARKED_PC_HIGH_SHIFT;
	} else {
		wave->raw_pc[0] = (uint32_t)pc;
		wave->raw_pc[1] = (wave->raw_pc[1] & ~mask) | high;
	}
}

void saved_wave_release(const struct saved_wave *wave)
{
	*wave->mode &= ~BIT(MODE_SINGLE_STEP);
	*wave->trap_status &= ~(wave->format->step_mask | TRAPSTS_WATCH_MASK);
	if (!saved_wave_is_stopped(wave))
		return;

	uint64_t pc = saved_wave_pc(wave);

	*wave->status &= ~(BIT(STATUS_SKIP_EXPORT) | BIT(STATUS_HALT));
	*wave->status |= bits(wave->ttmps[6], TTMP6_WAS_HALTED, 1) << STATUS_HALT;
	wave->ttmps[6] &= ~(BIT(TTMP6_STOPPED) | BIT(TTMP6_WAS_HALTED));
	saved_wave_set_pc(wave, pc);
}

uint32_t saved_wave_ring_slot(const struct saved_wave *wave)
{
	return wave->format->is_gfx94x
		       ? bits(wave->ttmps[11], TTMP11_GFX94X_RING_SLOT_SHIFT, RING_SLOT_WIDTH)
		       : bits(wave->ttmps[6], 0, RING_SLOT_WIDTH);
}

uint32_t *saved_wave_debugger_words(const struct saved_wave *wave)
{
	/* Setting the bit also keeps the handler from zeroing them at the wave's first stop. */
	if (wave->format->is_gfx94x && !(wave->ttmps[11] & BIT(TTMP11_GFX94X_INITIALIZED))) {
		write_pair(&wave->ttmps[4], 0);
		wave->ttmps[6] = 0;
		wave->ttmps[11] |= BIT(TTMP11_GFX94X_INITIALIZED);
	}
	return &wave->ttmps[4];
}
