/* Reading the packets that a program has put into a ring. Each reader guards its own index. */
#ifndef HSALITE_RUNTIME_OBSERVE_PACKETS_H
#define HSALITE_RUNTIME_OBSERVE_PACKETS_H

#include "runtime/queue/queue.h"

/* The packet at the index, or NULL until it is written. The index skips what is overwritten. */
const union aql_packet *next_written_packet(const struct queue *queue, uint64_t *index);

#endif
