/*
 * What the command processor and the wave launcher do between a packet and a wave's first
 * instruction. It follows "Initial Kernel Execution State" in LLVM's AMDGPUUsage.rst.
 */
#ifndef SIM_ISA_SCHEDULE_LAUNCH_H
#define SIM_ISA_SCHEDULE_LAUNCH_H

#include "isa/schedule/objects.h"

/* Fills in the dispatch's kernel, group count and usable slots from its launch. For any thread. */
enum isa_launch_status prepare_dispatch(struct dispatch *dispatch);

/* Sets up the waves of the group with group->number. For the worker that has the group. */
void start_group(struct core *core, struct group *group);

/* Where a wave's scratch begins, from the base of the queue's. */
uint64_t offset_in_scratch(const struct group *group, const struct wave *wave);

#endif
