/* Descriptors that the command has inherited, and pipes whose reader may stall. For any thread. */
#ifndef HSALITE_TOOLS_STREAMS_H
#define HSALITE_TOOLS_STREAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_DEADLINE UINT64_MAX

/* The time on the clock of now_ns() at which a timeout ends. */
uint64_t deadline_in(uint64_t timeout_ns);

/*
 * Keeps files from taking the place of a standard stream that is closed. It still cannot be read or
 * written, and is closed again for a program that this one becomes.
 */
void reserve_standard_descriptors(void);

/* After a timeout. Standard error may lead to the same stalled reader as the output. */
void give_up_stalled_messages(void);

/* Quits if anything that went to standard output has been lost. */
void finish_standard_output(void);

/* Like write(), but it waits for room until the deadline, even on a non-blocking descriptor. */
long write_some(int fd, const void *data, size_t size, uint64_t deadline);

#endif
