/* The short cut for gfx942's MFMA on 16-bit floats. For the thread that owns the wave. */
#ifndef SIM_ISA_MATRIX_TAME_H
#define SIM_ISA_MATRIX_TAME_H

#include "isa/step.h"

/* Gives a decoded instruction the short cut, if it can take it. */
void plan_tame_product(struct plan *plan);

#endif
