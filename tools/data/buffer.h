/*
 * The host's side of a buffer that the command line asks for: where its bytes come from, what they
 * are, and where they go. A failure ends the command with a message. For the main thread.
 */
#ifndef HSALITE_TOOLS_DATA_BUFFER_H
#define HSALITE_TOOLS_DATA_BUFFER_H

#include "tools/data/npy.h"
#include "tools/files.h"

enum buffer_use {
	BUFFER_IN,
	BUFFER_INOUT,
	BUFFER_OUT,
	BUFFER_SHOW,
};

struct buffer {
	enum buffer_use use;
	char *path;		 /* or NULL */
	struct number_type type; /* NUMBER_UNKNOWN for plain bytes */
	struct shape shape;	 /* if the command line gives it */

	/* The image of its file: a header, if that has one, and the contents, if they are known. */
	uint8_t *image;
	bool starts_as_zeros;
	size_t header_size, size;
};

/* Parses what follows "in:" and its kin in a word, and touches no file. */
struct buffer *buffer_parse(enum buffer_use use, const char *word, const char *text);
void buffer_free(struct buffer *buffer);

/* Reads the file, if the contents come from one. */
void buffer_load(struct buffer *buffer, struct size_limit limit);

/* Once the GPU has the contents: frees them, and keeps the header. */
void buffer_drop_contents(struct buffer *buffer);

/* Returns the place in the image for the results. */
void *buffer_make_room(struct buffer *buffer);

/* To standard output, with a line for each row. */
void buffer_print(const struct buffer *buffer);

/* For any argument. */
_Noreturn void reject_argument(const char *word, const char *why);

#endif
