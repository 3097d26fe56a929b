/* Tells what kind of mistake a bad access is, and reports it. For the thread that owns the core. */
#ifndef SIM_CHECK_MISSES_H
#define SIM_CHECK_MISSES_H

#include "check/findings.h"
#include "isa/observer.h"

/* One lane's access, which stands for all the lanes that went wrong with it. */
struct miss {
	enum space space;
	enum isa_access access;
	bool is_unwritten; /* or else it is out of bounds */
	uint64_t address;  /* in LDS and scratch, an offset */
	unsigned size;
	struct site site;
	unsigned lanes;
};

/* Needs a hold on the buffers. */
void report_miss(const struct core *core, const struct miss *miss);

#endif
