/*
 * The memory in which races are looked for: blocks that count against one limit for the process,
 * and tables that hold blocks by number. Any thread may call any of this, but a table is freed
 * only when nobody uses it.
 */
#ifndef SIM_CHECK_RACES_STORE_H
#define SIM_CHECK_RACES_STORE_H

#include <stddef.h>
#include <stdint.h>

#define STORE_LIMIT_GIB 4

/* Zeroed. NULL past the limit, or if the host has no memory left. */
void *store_allocate(size_t size);
void store_free(void *block, size_t size);

#define TABLE_LEVELS 4
#define TABLE_LEVEL_BITS 9

/* Only the low 36 bits of a number count, as many as a page's number has. Zero is empty. */
struct sparse_table {
	void *_Atomic slots[1 << TABLE_LEVEL_BITS];
};

/* The block with this number, which is allocated at its first use. All have one size. */
void *table_block(struct sparse_table *table, uint64_t number, size_t size);

/* Gives each block to `empty`, unless that is NULL, and then frees it. */
void table_free(struct sparse_table *table, size_t size, void (*empty)(void *block));

#endif
