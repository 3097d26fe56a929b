/*
 * One wave's record in a context save area (ROCdbgapi, architecture.cpp, register_address). For
 * the thread that owns the wave.
 */
#ifndef SIM_ISA_SCHEDULE_RECORD_H
#define SIM_ISA_SCHEDULE_RECORD_H

#include "isa/schedule/objects.h"

/* Without the LDS that a group's first record has too. */
uint32_t record_size(const struct target *target, const struct kernel *kernel);

/* lds_bytes is 0 for all but that first record. */
void write_record(struct group *group, struct wave *wave, uint32_t lds_bytes, uint8_t *record);

/* What no record holds becomes junk. PRIV and TRAP_EN are left to the caller. */
void read_record(struct group *group, struct wave *wave, uint32_t lds_bytes, const uint8_t *record);

/*
 * For a new wave on gfx9. The core keeps the two names of an aliased SGPR apart, and a kernel uses
 * only one. Both start out equal, so that a save can tell which that is.
 */
void tie_aliases(const struct kernel *kernel, struct wave *wave);

#endif
