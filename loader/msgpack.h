/*
 * A reader of MessagePack, the binary cousin of JSON in which kernel metadata is written.
 *
 * It builds no tree: the caller asks for the value that it expects next. The first problem is kept,
 * and every later read gives zero, so one check after many reads is enough. A reader belongs to one
 * thread.
 */
#ifndef HSALITE_LOADER_MSGPACK_H
#define HSALITE_LOADER_MSGPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct msgpack {
	const uint8_t *next;
	const uint8_t *end;
	const char *problem; /* NULL while all is well */
};

/* Points into the input, and has no terminator. */
struct msgpack_string {
	const char *bytes;
	size_t length;
};

/* Stops the reader, unless an earlier problem has. */
void msgpack_fail(struct msgpack *reader, const char *problem);

/* These give the number of pairs or elements that follow, which is at most the bytes left. */
size_t msgpack_map(struct msgpack *reader);
size_t msgpack_array(struct msgpack *reader);

struct msgpack_string msgpack_string(struct msgpack *reader);
uint32_t msgpack_u32(struct msgpack *reader);

/* Takes a number too: LLVM writes some flags as 0 or 1. */
bool msgpack_flag(struct msgpack *reader);

/* Passes over one value that holds at most so many levels of maps and arrays. */
void msgpack_skip(struct msgpack *reader, unsigned levels);

#endif
