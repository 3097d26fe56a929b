/* The parts of a compute unit by which instructions are counted. Constant, so for any thread. */
#ifndef SIM_ISA_UNITS_H
#define SIM_ISA_UNITS_H

#include "isa/instruction.h"

enum unit {
	UNIT_SCALAR_ALU,
	UNIT_CONTROL,
	UNIT_SCALAR_MEMORY,
	UNIT_VECTOR_ALU,
	UNIT_LDS,
	UNIT_VECTOR_MEMORY,
	UNITS
};

static inline enum unit unit_of(enum format format)
{
	if (format <= SOPP)
		return format == SOPP ? UNIT_CONTROL : UNIT_SCALAR_ALU;
	if (format <= VOPD)
		return format == SMEM ? UNIT_SCALAR_MEMORY : UNIT_VECTOR_ALU;
	return format == DS ? UNIT_LDS : UNIT_VECTOR_MEMORY;
}

/* Whether EXEC chooses the lanes that it works on. */
static inline bool has_lanes(enum unit unit)
{
	return unit >= UNIT_VECTOR_ALU;
}

/* As in the file of statistics. */
static inline const char *unit_key(enum unit unit)
{
	static const char *const keys[UNITS] = { "scalar_alu", "control", "scalar_memory",
						 "vector_alu", "lds",	  "vector_memory" };

	return keys[unit];
}

#endif
