/*
 * What is remembered of each byte: its last store, two loads and two atomics. A page of global
 * memory is guarded by its lock. One of LDS belongs to the thread that runs the group.
 */
#ifndef SIM_CHECK_RACES_MARKS_H
#define SIM_CHECK_RACES_MARKS_H

#include "isa/bits.h"

#include <assert.h>
#include <stdatomic.h>

#define MARKED_PAGE 4096
#define LARGEST_CELL 128 /* a word for each of 32 lanes */
#define SECTOR (MARKED_PAGE / 64)
#define MARK_TIME_BITS 40
#define MARK_START_BITS 10

enum deed {
	DEED_READ,
	DEED_WRITE,
	DEED_UPDATE, /* an atomic that computes, such as an addition */
	DEED_SIGNAL  /* an exchange, or a store that is known to be atomic or volatile */
};

/* One access by neighbouring lanes to neighbouring bytes. All zero stands for none. */
struct mark {
	union {
		struct {
			uint64_t time : MARK_TIME_BITS; /* see order.h */
			uint64_t deed : 2;
			uint64_t is_repeat : 1; /* another wave wrote the same, unordered */
			uint64_t start
			    : MARK_START_BITS;	 /* the low bits of the first lane's address */
			uint64_t lane_bytes : 5; /* 0 if the first lane stands for the whole wave */
			uint64_t first_lane : 6;
		};
		uint64_t fields; /* all of those, from the lowest bit up */
	};
	uint32_t wave; /* its number in the grid: see order.h */
	int32_t code;  /* the instruction's distance from the kernel's entry */
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bit fields begin at the lowest bit");

/*
 * Compilers store bit fields piece by piece, and a load of the whole mark then waits for them all.
 * So these two put the word together in a register.
 */
static inline struct mark new_mark(uint64_t time, enum deed deed, uint32_t wave, int32_t code)
{
	return (struct mark){ .fields = (time & low_bits(MARK_TIME_BITS)) |
					(uint64_t)deed << MARK_TIME_BITS,
			      .wave = wave,
			      .code = code };
}

/* For a mark that has no lanes yet. */
static inline struct mark with_lanes(struct mark mark, uint64_t start, unsigned lane_bytes,
				     unsigned first_lane)
{
	const uint64_t lanes = bits_at(start, 0, MARK_START_BITS) | (lane_bytes | first_lane << 5)
									    << MARK_START_BITS;

	mark.fields |= lanes << (MARK_TIME_BITS + 3);
	return mark;
}

/*
 * A mark for each cell of a page. Cells are halved when an access covers a part of one, so those
 * that whole waves use take an eighth of their own size.
 */
struct layer {
	struct mark *marks; /* NULL until the first access */
	unsigned shift;	    /* of a cell's size */
	/* In LDS: */
	uint64_t latest; /* no mark is later */
	uint64_t recent; /* a bit for each sector with a mark since the barrier before that time */
};

struct marked_page {
	atomic_bool is_locked;
	struct layer writes;
	struct layer reads[2]; /* the first has the latest */
	struct layer atomics[2];
	uint8_t *values; /* what was written where the mark is of DEED_WRITE */
};

/* False without memory. */
bool split_cells(struct layer *layer, unsigned shift);

/* Makes cells begin at two offsets, which `edges` holds ORed together. False without memory. */
static inline bool fit_cells(struct layer *layer, unsigned edges)
{
	const unsigned shift = __builtin_ctz(edges | LARGEST_CELL);

	return LIKELY(layer->marks && layer->shift <= shift) || split_cells(layer, shift);
}

/* The lane that touched this byte. */
static inline unsigned lane_of_mark(const struct mark *mark, uint64_t address)
{
	const unsigned distance = bits_at(address - mark->start, 0, MARK_START_BITS);

	return mark->first_lane + (mark->lane_bytes ? distance / mark->lane_bytes : 0);
}

void lock_page(struct marked_page *page);
void unlock_page(struct marked_page *page);

/* Frees all that a struct marked_page points to. */
void empty_page(void *page);

#endif
