/*
 * The waves of a queue that is off its GPU, and what their registers say about them. The caller
 * keeps the queue from running, and from being destroyed, for as long as it uses them.
 */
#ifndef HSALITE_RUNTIME_INSPECT_WAVES_H
#define HSALITE_RUNTIME_INSPECT_WAVES_H

#include <hsalite/debug.h>

#include "runtime/queue/queue.h"
#include "trap/saved_waves.h"

struct wave {
	struct saved_wave saved;
	struct queue *queue;
	uint32_t xcc;
};

/* All zeros is empty. The caller frees `items`. */
struct wave_list {
	struct wave *items;
	size_t count, capacity;
};

/* Appends the queue's waves. The driver must have filled in the headers: see kfd/debug.h. */
hsa_status_t waves_collect(struct queue *queue, struct wave_list *list);

/* What the hardware and the trap handler have recorded. Any s_trap 1 counts as a breakpoint. */
hsalite_stop_reason wave_reason(const struct wave *wave);

/* After __builtin_trap(), the address of that instruction; otherwise where the wave goes on. */
uint64_t wave_pc(const struct wave *wave);

/*
 * Fills in all but the id, the point, the packet and its kernel's entry. Returns the packet, or
 * NULL if that is not known. Outside debug mode, a later packet may have taken its slot.
 */
const hsa_kernel_dispatch_packet_t *wave_describe(const struct wave *wave, bool is_debugged,
						  hsalite_debug_wave *info);

/* Two parts of that, which need no queue. The second returns whether the wave names a slot. */
void wave_describe_registers(const struct wave *wave, hsalite_debug_wave *info);
bool wave_describe_launch(const struct wave *wave, uint32_t ring_size, uint64_t write_index,
			  hsalite_debug_wave *info);

/* For qsort(): by queue and dispatch, and then in the order of the grid. */
int wave_compare_places(const hsalite_debug_wave *first, const hsalite_debug_wave *second);

/* Where the wave's scratch begins: its lanes' first words, then their second, and so on. */
char *wave_scratch(const struct wave *wave);

/* How far from there a lane's byte lies. */
static inline uint64_t scratch_offset(uint32_t lanes, uint32_t lane, uint64_t address)
{
	return (address / 4 * lanes + lane) * 4 + address % 4;
}

#endif
