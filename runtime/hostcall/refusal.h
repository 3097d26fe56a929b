/*
 * What to do about kernels that make host calls on a GPU without PCIe atomics. The device library
 * runs its side of a host call with atomics on host memory, so there such a kernel hangs or loses
 * calls. Before V5, buffered printf can hide them. Any thread may call these.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_REFUSAL_H
#define HSALITE_RUNTIME_HOSTCALL_REFUSAL_H

#include "loader/metadata.h"
#include "runtime/code/executable.h"

/* Before a launch of ours: refuses a kernel whose host calls could not work. */
hsa_status_t atomics_check_kernel(const struct part *code, const struct kernel_metadata *kernel);

/*
 * When the program freezes an executable. HIP drops the launch of such a kernel without a word and
 * never tells us, so this is the last chance to warn. It fails only in strict mode.
 */
hsa_status_t atomics_check_object(struct part *code);

#endif
