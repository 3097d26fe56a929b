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
#define HARDWARE_WORDS 16
#define TTMP_WORDS 16
#define END_OF_VCC 108
#define SGPR_GRANULE 16
#define SHARED_VGPR_GRANULE 8
#define ALL_LDS (128 << 10)

/* Where the hardware registers are, in words from M0. The others' places differ. */
enum {
	PC_WORD = 1,
	EXEC_WORD = 3,
};

/* In the word of sizes: the vector registers in granules, less one, and where the AGPRs begin. */
static const struct bit_field vgpr_granules = { 0, 6 }, accum_offset = { 24, 6 };

static uint32_t bits(uint32_t word, unsigned shift, unsigned width)
{
	return word >> shift & (BIT(width) - 1);
}

static uint32_t field_of(uint32_t word, struct bit_field field)
{
	return bits(word, field.shift, field.width);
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
	uint32_t granules = field_of(sizes, vgpr_granules) + 1;

	wave->lanes = field_of(sizes, wave->format->is_wave32) ? 32 : 64;
	wave->vgpr_count = granules * (wave->lanes == 32 ? 8 : 4);
	if (wave->format->accumulators == AS_MANY_AGPRS)
		wave->agpr_count = wave->vgpr_count;
	if (wave->format->accumulators == AGPRS_AFTER_VGPRS) {
		wave->vgpr_count = 4 * (field_of(sizes, accum_offset) + 1);
		wave->agpr_count = 8 * granules - wave->vgpr_count;
	}
}

/* Takes the record's parts from the top down. */
static bool read_record(struct walk *walk, uint32_t entry, struct saved_wave *wave)
{
	const struct save_format *format = wave->format;
	uint32_t slots = format->fixed_sgpr_slots +
			 SGPR_GRANULE * field_of(walk->sizes, format->sgpr_granules);
	uint32_t shared_vgprs =
		SHARED_VGPR_GRANULE * field_of(walk->sizes, format->shared_vgpr_granules);

	count_vector_registers(wave, walk->sizes);
	take(walk, format->gap_words);
	if (field_of(entry, format->is_first_in_group)) {
		walk->lds_size = format->lds_granule * field_of(walk->sizes, format->lds_granules);
		if (field_of(walk->sizes, format->has_all_lds))
			walk->lds_size = ALL_LDS;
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

	wave->raw_pc = wave->m0 + PC_WORD;
	wave->exec = wave->m0 + EXEC_WORD;
	wave->sgpr_count = (slots < END_OF_VCC ? slots : END_OF_VCC) - 2;
	wave->vcc = wave->sgprs + wave->sgpr_count;
	if (wave->sgpr_count > format->max_sgprs)
		wave->sgpr_count = format->max_sgprs;
	wave->has_scratch = field_of(entry, format->has_scratch);
	wave->scratch_slot = field_of(entry, format->scratch_slot);
	wave->engine = field_of(entry, format->engine);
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
			entry += format->sizes_words - 1;
		} else if (!read_record(&walk, *entry, &wave) || !visit(&wave, context)) {
			return false;
		}
	}
	return walk.top == walk.bottom;
}

uint32_t saved_wave_get(const struct saved_wave *wave, struct saved_bits bits)
{
	return bits.mask ? (wave->m0[bits.word] & bits.mask) >> __builtin_ctz(bits.mask) : 0;
}

void saved_wave_set(const struct saved_wave *wave, struct saved_bits bits, uint32_t value)
{
	uint32_t *word = &wave->m0[bits.word];

	if (bits.mask)
		*word = (*word & ~bits.mask) | (value << __builtin_ctz(bits.mask) & bits.mask);
}

#define GET(name) saved_wave_get(wave, registers_of(wave)->name)
#define SET(name, value) saved_wave_set(wave, registers_of(wave)->name, value)
#define IS_SET_OR_ABSENT(name) (GET(name) || !registers_of(wave)->name.mask)

/* Either of the first two proves that ttmp6 is not what an earlier wave left there. */
bool saved_wave_is_stopped(const struct saved_wave *wave)
{
	return IS_SET_OR_ABSENT(skip_export) && IS_SET_OR_ABSENT(initialized) &&
	       wave->ttmps[6] & BIT(TTMP6_STOPPED);
}

uint32_t saved_wave_trap_id(const struct saved_wave *wave)
{
	return saved_wave_is_stopped(wave)
		       ? bits(wave->ttmps[6], TTMP6_TRAP_ID_SHIFT, TTMP6_TRAP_ID_WIDTH)
		       : 0;
}

struct pc_place {
	struct saved_bits low, high;
};

static struct pc_place find_pc(const struct saved_wave *wave)
{
	struct saved_bits parked = registers_of(wave)->parked_pc_low;
	uint32_t high = BIT(TTMP1_PC_HIGH_WIDTH) - 1;

	if (parked.mask && saved_wave_is_stopped(wave))
		return (struct pc_place){
			parked, { HARDWARE_WORDS + 11, high << TTMP11_PARKED_PC_HIGH_SHIFT }
		};
	return (struct pc_place){ { PC_WORD, UINT32_MAX }, { PC_WORD + 1, high } };
}

uint64_t saved_wave_pc(const struct saved_wave *wave)
{
	struct pc_place place = find_pc(wave);

	return saved_wave_get(wave, place.low) | (uint64_t)saved_wave_get(wave, place.high) << 32;
}

void saved_wave_set_pc(const struct saved_wave *wave, uint64_t pc)
{
	struct pc_place place = find_pc(wave);

	saved_wave_set(wave, place.low, (uint32_t)pc);
	saved_wave_set(wave, place.high, (uint32_t)(pc >> 32));
}

uint32_t saved_wave_stop_bits(const struct saved_wave *wave, const uint32_t *word)
{
	const struct wave_registers *registers = registers_of(wave);
	const struct saved_bits held[] = { registers->halt, registers->skip_export,
					   registers->initialized, registers->parked_pc_low };
	uint32_t mask = 0;

	if ((word >= &wave->ttmps[4] && word <= &wave->ttmps[7]) || word == &wave->ttmps[11])
		return UINT32_MAX;
	for (size_t i = 0; i < sizeof(held) / sizeof(held[0]); i++)
		if (word == &wave->m0[held[i].word])
			mask |= held[i].mask;
	return mask;
}

void saved_wave_release(const struct saved_wave *wave)
{
	SET(single_step, false);
	SET(steps, 0);
	for (size_t i = 0; i < WAVE_WATCHES; i++)
		SET(watches[i], false);
	if (!saved_wave_is_stopped(wave))
		return;

	uint64_t pc = saved_wave_pc(wave);

	SET(skip_export, false);
	SET(halt, bits(wave->ttmps[6], TTMP6_WAS_HALTED, 1));
	wave->ttmps[6] &= ~(BIT(TTMP6_STOPPED) | BIT(TTMP6_WAS_HALTED));
	saved_wave_set_pc(wave, pc);
}

void saved_wave_set_stepping(const struct saved_wave *wave)
{
	SET(single_step, true);
}

void saved_wave_set_watching(const struct saved_wave *wave, bool is_watching)
{
	SET(watch_enable, is_watching);
}

bool saved_wave_has_hit_watch(const struct saved_wave *wave, uint32_t watch)
{
	return GET(watches[watch % WAVE_WATCHES]);
}

void saved_wave_clear_exceptions(const struct saved_wave *wave)
{
	SET(halt, false);
	SET(fatal_halt, false);
	SET(trapsts, 0);
	SET(excp_flag_priv, 0);
	SET(excp_flag_user, 0);
}

struct wave_exceptions saved_wave_exceptions(const struct saved_wave *wave)
{
	bool has_hit_watch = false;

	for (uint32_t i = 0; i < WAVE_WATCHES; i++)
		has_hit_watch |= saved_wave_has_hit_watch(wave, i);
	return (struct wave_exceptions){
		.page_fault = GET(xnack_error),
		.aperture_violation = GET(mem_viol),
		.illegal_instruction = GET(illegal_inst),
		.math_error = GET(math_errors) & GET(math_enables),
		.watch = has_hit_watch && GET(watch_enable),
		.fatal_halt = GET(fatal_halt),
	};
}

void saved_wave_group(const struct saved_wave *wave, uint32_t group[3])
{
	for (size_t i = 0; i < 3; i++)
		group[i] = i == 0 || IS_SET_OR_ABSENT(has_group_yz) ? GET(group[i]) : 0;
}

uint32_t *saved_wave_debugger_words(const struct saved_wave *wave)
{
	/* Setting the bit also keeps the handler from zeroing them at the wave's first stop. */
	if (!IS_SET_OR_ABSENT(initialized)) {
		write_pair(&wave->ttmps[4], 0);
		wave->ttmps[6] = 0;
		SET(initialized, true);
	}
	return &wave->ttmps[4];
}
