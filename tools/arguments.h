/*
 * A kernel's arguments as the command line writes them, from the words to the files that hold the
 * results. A failure ends the command with a message. For the main thread.
 */
#ifndef HSALITE_TOOLS_ARGUMENTS_H
#define HSALITE_TOOLS_ARGUMENTS_H

#include <hsalite/launch.h>

#include "tools/code/parameters.h"

struct arguments {
	struct argument *items;
	hsalite_argument *values; /* for hsalite_launch(), once they are placed */
	uint32_t count;
};

/* Needs no GPU, and touches no file. */
struct arguments arguments_parse(char **words, size_t count);

/* Compares them with the kernel's metadata, if it has any, and each with its type. */
void arguments_check(struct arguments *arguments, const hsalite_kernel *kernel,
		     const char *kernel_name, const struct parameter_type *types);

/* Puts the buffers into VRAM between guard pages, and makes sure that the results can be saved. */
void arguments_place(struct arguments *arguments, hsalite_gpu *gpu);

/* Fails, and says so, if the kernel wrote beside a buffer where no guard page could catch it. */
bool arguments_check_margins(const struct arguments *arguments, const char *kernel_name);

/* Says which arguments the buffers in a fault report are. */
void arguments_explain(const struct arguments *arguments, const hsalite_failure *failure);

/* Copies the results to the host, so that the GPU can be closed before any file changes. */
void arguments_fetch(struct arguments *arguments);

/* Prints the results that are to be shown. */
void arguments_show(const struct arguments *arguments);

/* As results_save() does, which makes it the command's last act. */
void arguments_save(const struct arguments *arguments, uint64_t timeout_ns);

/* What is in VRAM stays there until the GPU is closed. */
void arguments_free(struct arguments *arguments);

#endif
