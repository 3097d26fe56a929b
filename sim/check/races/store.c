/* A table is a tree, as page tables are. It only grows, so a look-up needs no lock. */
#include "check/races/store.h"
#include "isa/bits.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_uint_fast64_t allocated;

void *store_allocate(size_t size)
{
	const uint64_t total = atomic_fetch_add(&allocated, size) + size;
	void *block = total <= (uint64_t)STORE_LIMIT_GIB << 30 ? calloc(1, size) : NULL;

	if (!block)
		allocated -= size;
	return block;
}

void store_free(void *block, size_t size)
{
	if (block)
		allocated -= size;
	free(block);
}

/* Of two threads that fill a slot at once, the second takes the block of the first. */
static void *fill_slot(void *_Atomic *slot, size_t size)
{
	void *fresh = store_allocate(size);
	void *known = NULL;

	if (!fresh || atomic_compare_exchange_strong(slot, &known, fresh))
		return fresh;
	store_free(fresh, size);
	return known;
}

void *table_block(struct sparse_table *table, uint64_t number, size_t size)
{
	void *node = table;

	for (unsigned level = TABLE_LEVELS; node && level--;) {
		const unsigned index = bits_at(number, level * TABLE_LEVEL_BITS, TABLE_LEVEL_BITS);
		void *_Atomic *slot = &((struct sparse_table *)node)->slots[index];

		node = atomic_load_explicit(slot, memory_order_acquire); /* pairs with fill_slot */
		if (UNLIKELY(!node))
			node = fill_slot(slot, level ? sizeof(*table) : size);
	}
	return node;
}

static void free_level(struct sparse_table *table, unsigned level, size_t size,
		       void (*empty)(void *block))
{
	for (size_t i = 0; i < COUNT_OF(table->slots); i++) {
		void *node = atomic_load_explicit(&table->slots[i], memory_order_relaxed);

		if (!node)
			continue;
		if (level)
			free_level(node, level - 1, size, empty);
		else if (empty)
			empty(node);
		store_free(node, level ? sizeof(*table) : size);
	}
}

void table_free(struct sparse_table *table, size_t size, void (*empty)(void *block))
{
	free_level(table, TABLE_LEVELS - 1, size, empty);
}
