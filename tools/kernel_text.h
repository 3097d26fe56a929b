/*
 * Passes on what kernels print. Unlike the library's own output, it gives up on a stalled reader,
 * so that the kernel can be ended. The runtime's threads do the writing; the main thread calls
 * these.
 */
#ifndef HSALITE_TOOLS_KERNEL_TEXT_H
#define HSALITE_TOOLS_KERNEL_TEXT_H

#include <hsalite/launch.h>

void kernel_text_start(hsalite_gpu *gpu);

/* Text that would have to wait beyond this time is lost. */
void kernel_text_set_deadline(uint64_t deadline);

/* Once some is lost, all the rest is dropped. */
bool kernel_text_is_lost(void);

/* Fails, and says why, if some is lost. */
bool kernel_text_check(const char *kernel_name);

#endif
