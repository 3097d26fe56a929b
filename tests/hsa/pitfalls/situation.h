/*
 * What the parts of a situations program share. The program runs the one situation that its
 * argument names, since many of them end their process or cost it its GPU.
 */
#ifndef TESTS_SITUATIONS_SITUATION_H
#define TESTS_SITUATIONS_SITUATION_H

#include "support/command.h"
#include "support/gpu.h"

/* main.c */

/* What follows the situation's name on the command line, or NULL. */
extern const char *situation_argument;

void add_situation(const char *name, CMUnitTestFunction body);

#define SITUATION(name)                                           \
	static void name(void);                                   \
	static void run_##name(void **state)                      \
	{                                                         \
		(void)state;                                      \
		name();                                           \
	}                                                         \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		add_situation(#name, run_##name);                 \
	}                                                         \
	static void name(void)

/* work.c */

/* A dispatch of one work-item of kernels/situations.c, with a completion signal of its own. */
hsa_kernel_dispatch_packet_t dispatch_of(struct gpu *gpu, hsa_executable_t code, const char *kernel,
					 uint32_t *words, uint32_t value);
void assert_queue_works(struct gpu *gpu, hsa_executable_t code, hsa_queue_t *queue);

/* Starts the kernel `behaves`, `traps` or `stores_wildly`, and returns once its wave runs. */
struct busy {
	uint32_t *words;
	hsa_signal_t completion;
};
struct busy keep_busy(struct gpu *gpu, hsa_executable_t code, hsa_queue_t *queue,
		      const char *kernel);
void let_go(struct busy busy);

#endif
