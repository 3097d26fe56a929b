/* How much arithmetic an instruction of the vector ALU stands for. For any thread. */
#ifndef SIM_COUNTERS_OPERATIONS_H
#define SIM_COUNTERS_OPERATIONS_H

#include "counters/profile.h"

/* Adds the operations of so many executions, which had so many active lanes in all. */
void count_operations(struct counts *counts, const struct opcode *opcode, uint64_t executions,
		      uint64_t lanes);

#endif
