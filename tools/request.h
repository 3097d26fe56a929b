/*
 * A launch as the command line writes it, for `hsalite run` and `hsalite debug`. A failure ends the
 * command with a message. For the main thread.
 */
#ifndef HSALITE_TOOLS_REQUEST_H
#define HSALITE_TOOLS_REQUEST_H

#include <hsalite/source.h>

#include "tools/arguments.h"
#include "tools/command.h"

struct request {
	const char *file, *kernel;
	uint32_t device;
	hsalite_launch_options options;
	uint64_t timeout_ns;
	struct arguments arguments;
	hsalite_lines *lines;	/* once the kernel is loaded, if it was built with -g */
	bool has_dynamic_stack; /* likewise: it has recursion or indirect calls */
};

struct request request_parse(const struct command *command, char **words);

/* Returns NULL after it has said why. */
hsalite_gpu *request_open_gpu(const struct request *request);

/* Checks the arguments against the kernel too. They have yet to be placed. */
hsalite_kernel *request_load_kernel(struct request *request, hsalite_gpu *gpu);

void request_free(struct request *request);

#endif
