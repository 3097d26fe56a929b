/*
 * What to do about kernels that make host calls on a GPU without PCIe atomics. The device library
 * runs its side of a host call with atomics on host memory, so there such a kernel hangs or loses
 * calls. Before V5, buffered printf can hide them. Any thread may call it.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_REFUSAL_H
#define HSALITE_RUNTIME_HOSTCALL_REFUSAL_H

#include "loader/metadata.h"
#include "runtime/code/loaded_code.h"

/* Before a launch of ours: refuses a kernel whose host calls could not work. */
hsa_status_t check_host_calls(const struct loaded_code *code, const struct kernel_metadata *kernel);

#endif
