/*
 * The buffers that the program has allocated, with the sizes that it asked for, and those that it
 * has freed of late. Any thread may call any of this. One lock guards the table, and no other of
 * the simulator's is taken under it.
 */
#ifndef SIM_CHECK_BUFFERS_H
#define SIM_CHECK_BUFFERS_H

#include "check/calls.h"

#include <stdatomic.h>

/* A buffer, as it stays from its allocation to its release, or from then on. */
struct buffer_facts {
	uint64_t start, size;
	uint64_t own_start, own_end; /* with the bytes around it that nothing else can use */
	struct host_call allocation, release;
	bool is_on_host;
	_Atomic uint8_t *written; /* see check/contents.h; NULL if that is not followed */
};

/* Rises with every change of the table. */
extern _Atomic uint64_t buffers_version;

/* Between these two, the results of buffer_at and buffer_nearest stay valid. They nest. */
void buffers_hold(void);
void buffers_release(void);

/* The buffer that owns the address, or NULL. */
const struct buffer_facts *buffer_at(uint64_t address);

/* The same, or else the nearest that is within reach of an index that has gone wrong. */
const struct buffer_facts *buffer_nearest(uint64_t address);

/* A copy of that one, for a caller without a hold. False if there is none. */
bool buffer_near(uint64_t address, struct buffer_facts *facts);

bool any_buffer_within(uint64_t start, uint64_t end);

/* The table takes `written` over. Whatever lay in the same place is forgotten. */
void buffer_add(const struct buffer_facts *facts);

/* As hsalite_sim_freeing and hsalite_sim_freed. */
uint64_t buffer_begin_release(uint64_t start);
void buffer_end_release(uint64_t start, uint64_t name, const struct host_call *call);

/* Something that is not followed lies there now. */
void buffers_forget(uint64_t start, uint64_t end);

/* The process has given these addresses back. Cheap if there are no buffers. */
void buffers_unmapped(uint64_t start, uint64_t end);

/* The first live buffer from this address on, or NULL. Needs a hold. */
const struct buffer_facts *live_buffer_from(uint64_t address);

/* 0 inside it. */
static inline uint64_t distance_from(const struct buffer_facts *buffer, uint64_t address)
{
	if (address < buffer->start)
		return buffer->start - address;
	return address - buffer->start < buffer->size ? 0
						      : address - buffer->start - buffer->size + 1;
}

/* The frame of the call that lies in the program's own code. */
const void *users_return_address(const struct host_call *call);

#endif
