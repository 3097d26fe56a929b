/* What the library has been given and has not given back. Any thread may call anything. */
#ifndef TESTS_STRESS_LEDGER_H
#define TESTS_STRESS_LEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum resource_type {
	HEAP_BLOCK,
	MAPPED_BYTE,
	DESCRIPTOR,
	THREAD,
	DRIVER_BUFFER,
	DRIVER_EVENT,
	DRIVER_QUEUE,
	RESOURCE_TYPES
};

struct holdings {
	size_t of[RESOURCE_TYPES];
};

/* The ids from `first` on: addresses, for a mapping. Everything else comes one at a time. */
void ledger_add(enum resource_type type, uint64_t first, size_t count);

/* Returns whether any of them was held. */
bool ledger_remove(enum resource_type type, uint64_t first, size_t count);

/*
 * A buffer that the driver refuses to take back is no leak, and nor is the range that it lies in.
 */
void ledger_add_buffer(uint64_t handle, uint64_t address);
void ledger_excuse_buffer(uint64_t handle);

struct holdings ledger_holdings(void);

/* Fails the trial if more is held than that. */
void ledger_check(const struct holdings *most, const char *when);

#endif
