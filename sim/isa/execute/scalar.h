/* The scalar unit's short cuts. Each adds its step to the plan, if the instruction can take it. */
#ifndef SIM_ISA_EXECUTE_SCALAR_H
#define SIM_ISA_EXECUTE_SCALAR_H

#include "isa/step.h"

void plan_scalar_call(struct plan *plan);
void plan_branch(struct plan *plan);

#endif
