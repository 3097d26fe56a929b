/*
 * Moving bytes between lanes and memory or LDS, once it is known where each lane points. For the
 * thread that owns the core. Aligned accesses of 4 and 8 bytes are atomic, as on the GPU.
 */
#ifndef SIM_ISA_MEMORY_ACCESS_H
#define SIM_ISA_MEMORY_ACCESS_H

#include "isa/core.h"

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
	_Alignas(32) uint64_t addresses[MAX_LANES];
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

/* What can be read around an address, until the next access. NULL, and no fault, if nothing. */
const struct isa_span *span_if_mapped(struct core *core, uint64_t address);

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

/* With SRAM ECC a register is written whole, so a d16 load clears the half that it does not fill.
 */
static inline enum spared_half half_spared_by_load(const struct core *core,
						   const struct opcode *opcode)
{
	return (opcode->flags & (LOW_HALF | HIGH_HALF)) && !core->sram_ecc
		       ? half_spared_by_transfer(opcode)
		       : SPARES_NEITHER;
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
	uint32_t element;   /* 0 unless swizzled */
};

struct buffer read_buffer(const struct core *core, unsigned reg);

#endif
