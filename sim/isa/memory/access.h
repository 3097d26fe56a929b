/*
 * Moving bytes between lanes and memory or LDS, once it is known where each lane points. For the
 * thread that owns the core. Aligned accesses of 4 and 8 bytes are atomic, as on the GPU.
 */
#ifndef SIM_ISA_MEMORY_ACCESS_H
#define SIM_ISA_MEMORY_ACCESS_H

#include "isa/check/waitcnt.h"

#include <string.h>

#define MAX_LANE_BYTES 16

/*
 * Some lanes' places in one address space. In a swizzled one, such as scratch, the lanes are
 * interleaved: each one's bytes come in elements, with a stride from one to its next.
 */
struct places {
	const uint64_t *addresses; /* by lane */
	uint64_t lanes;
	uint64_t clipped;     /* lanes that reach beyond a buffer's end */
	uint8_t *valid_bytes; /* by lane, for those */
	uint32_t element;     /* 0 unless swizzled */
	uint32_t stride;
	bool in_lds;
	bool passes_cache; /* as an access of system scope does */
};

/* Where the lanes of a vector memory instruction point. A flat one may reach three spaces. */
struct destinations {
	_Alignas(64) uint64_t addresses[MAX_LANES];
	uint8_t valid_bytes[MAX_LANES];
	struct places spaces[3];
	unsigned count;
};

static inline enum isa_access access_of(const struct instruction *in)
{
	const unsigned traits = in->opcode->operation->traits;

	if (!(traits & STORES))
		return ISA_READ;
	return traits & LOADS ? ISA_ATOMIC : ISA_WRITE;
}

/* `which` is 1 for the second address of a DS instruction that has two. */
void locate(struct core *core, const struct instruction *in, unsigned which, unsigned size,
	    struct destinations *destinations);

/* Locates every address of the instruction, and returns their number. */
unsigned locate_all(struct core *core, const struct instruction *in,
		    struct destinations destinations[2]);

/* The rest of a plain load or store, after locate_all. */
void load_located(struct core *core, const struct instruction *in,
		  const struct destinations destinations[2]);
void store_located(struct core *core, const struct instruction *in,
		   const struct destinations destinations[2]);

ALWAYS_INLINE const struct isa_span *remembered_span(const struct core *core, uint64_t address,
						     enum isa_access access)
{
	const struct isa_span *spans = core->spans[access];

	for (unsigned i = 0; i < REMEMBERED_SPANS; i++)
		if (address - spans[i].start < spans[i].size)
			return &spans[i];
	return NULL;
}

/* Asks the driver, and remembers the answer. */
const struct isa_span *learn_span(struct core *core, uint64_t address, enum isa_access access);

/* What can be reached around an address, until the next access. NULL, and no fault, if nothing. */
ALWAYS_INLINE const struct isa_span *span_if_mapped(struct core *core, uint64_t address,
						    enum isa_access access)
{
	const struct isa_span *span = remembered_span(core, address, access);

	return LIKELY(span) ? span : learn_span(core, address, access);
}

/* The orderings pair with the atomics of other workers and of the host program. */
ALWAYS_INLINE void move_bytes(uint8_t *host, void *bytes, unsigned size, enum isa_access access)
{
	const bool is_atomic = (size == 4 || size == 8) && (uintptr_t)host % size == 0;
	uint64_t value = 0;

	if (!is_atomic) {
		memcpy(access == ISA_READ ? bytes : host, access == ISA_READ ? host : bytes, size);
	} else if (access == ISA_READ) {
		value = size == 4 ? __atomic_load_n((uint32_t *)host, __ATOMIC_ACQUIRE)
				  : __atomic_load_n((uint64_t *)host, __ATOMIC_ACQUIRE);
		memcpy(bytes, &value, size);
	} else {
		memcpy(&value, bytes, size);
		if (size == 4)
			__atomic_store_n((uint32_t *)host, (uint32_t)value, __ATOMIC_RELEASE);
		else
			__atomic_store_n((uint64_t *)host, value, __ATOMIC_RELEASE);
	}
}

/* NULL outside LDS, and after a fault. At least *available bytes follow the result. */
uint8_t *host_address(struct core *core, uint64_t address, bool in_lds, enum isa_access access,
		      uint64_t *available);

/*
 * For bytes that host_address has found outside LDS: their place in memory, behind the data cache.
 * Call it again once they are changed, so that the cache follows.
 */
uint8_t *pass_cache(struct core *core, uint64_t address, unsigned size, enum isa_access access);

/* One lane's bytes. Those beyond a buffer's or the LDS's end read as zero, and are not written. */
void move_lane(struct core *core, const struct places *places, unsigned lane, void *bytes,
	       unsigned size, enum isa_access access);

/* Between memory and consecutive registers. A load of less than a word is zero-extended. */
void load_lanes(struct core *core, const struct instruction *in, const struct places *places,
		unsigned size, lane_row *rows);
void store_lanes(struct core *core, const struct instruction *in, const struct places *places,
		 unsigned size, lane_row *rows);

/*
 * For a load or store that has LDS in place of a register. From M0 on, each lane has a word there,
 * or four if it moves three or four.
 */
void exchange_with_lds(struct core *core, const struct instruction *in, lane_row *rows,
		       enum isa_access access);

/* Returns the old value; 0 outside LDS, and after a fault. */
uint64_t update_atomically(struct core *core, const struct instruction *in, uint64_t address,
			   bool in_lds, const uint64_t operands[2]);

/* Call once the access is made, if the core is watching. */
void check_watches(struct core *core, const struct instruction *in, const struct places *places);

/*
 * With SRAM ECC a register is written whole, so a d16 load clears the half that it does not fill.
 */
static inline enum spared_half half_spared_by_load(const struct core *core,
						   const struct opcode *opcode)
{
	return (opcode->flags & (LOW_HALF | HIGH_HALF)) && !core->sram_ecc
		       ? half_spared_by_transfer(opcode)
		       : SPARES_NEITHER;
}

static inline struct register_use result_of_load(const struct core *core,
						 const struct instruction *in)
{
	return (struct register_use){ in->transfer.result, in->transfer.result_count, true,
				      half_spared_by_load(core, in->opcode) };
}

ALWAYS_INLINE void count_on_counters(struct core *core, enum format format, bool only_stores)
{
	if (format == DS || format == FLAT)
		count_access(core->wave, COUNTER_LGKM);
	if (format != DS && (!only_stores || core->target->family->stores_count_as_vm))
		count_access(core->wave, COUNTER_VM);
}

/* Counts the instruction, and notes that its result must be waited for. */
void finish_access(struct core *core, const struct instruction *in,
		   const struct destinations *destinations);

/* In a descriptor's last word: 8 << this many indexes are interleaved. */
#define BUFFER_INDEX_STRIDE ((struct field){ 21, 2 })

/* A buffer descriptor's fields. */
struct buffer {
	uint64_t base;
	uint32_t stride;
	uint32_t records;
	uint32_t last_word; /* formats, component selects and flags */
	uint32_t format;    /* the unified one, or gfx9's data format; 0 if the buffer is unbound */
	uint32_t element;   /* 0 unless swizzled */
};

struct buffer read_buffer(const struct core *core, unsigned reg);

/* A buffer in which a lane's offset alone says where it points. */
struct raw_buffer {
	uint64_t start; /* with the scalar offset added */
	uint64_t size;	/* from there on, and at most 4 GiB */
};

/* For an instruction without an index. */
bool is_raw_buffer(const struct core *core, const struct instruction *in, struct raw_buffer *raw);

#endif
