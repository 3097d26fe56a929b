/*
 * Address translation. Every access by a GPU comes through here. Locking is as driver/process.h
 * says.
 */
#ifndef SIM_GPU_VM_H
#define SIM_GPU_VM_H

#include "driver/queues.h"

/* A stretch of a GPU's address space that allows an access. */
struct reach {
	struct isa_span span;
	struct mapping *mapping; /* NULL in an SVM range */
	bool in_system;		 /* on the host's side of the bus */
	bool cached;		 /* by the GPU, without snooping */
	bool coherent;		 /* by its flags; a GPU may cache such memory all the same */
	bool may_vanish;	 /* the program's own pages, which free() unmaps unseen */
	bool retried;		 /* the access faulted first, and XNACK resolved that */
};

static inline void *reach_at(const struct reach *reach, uint64_t address)
{
	return (uint8_t *)reach->span.host + (address - reach->span.start);
}

static inline uint64_t reach_left(const struct reach *reach, uint64_t address)
{
	return reach->span.start + reach->span.size - address;
}

/* Needs the table lock, and no other. */
bool vm_walk(const struct device *device, uint64_t address, enum isa_access access,
	     struct reach *reach);

/* The same for an access that takes place, which with XNACK may map the page. */
bool vm_walk_retrying(const struct device *device, uint64_t address, enum isa_access access,
		      struct reach *reach);

/* The same again, and makes sure, with a system call, that the pages are there. */
bool vm_walk_checked(const struct device *device, uint64_t address, enum isa_access access,
		     struct reach *reach);

bool vm_translate(const struct device *device, uint64_t address, enum isa_access access,
		  struct reach *reach);

/* The rule that an access broke, and the end of a sentence about its address. */
enum rule vm_diagnose(const struct device *device, uint64_t address, const char **reason);

/* Accesses by a queue's packet processor. On a miss they report the fault, and fail. */
bool queue_reach(const struct queue *queue, uint64_t address, enum isa_access access,
		 struct reach *reach);
bool queue_read(const struct queue *queue, uint64_t address, enum isa_access access, void *to,
		size_t size);

/* Like the hardware, these ignore the low bits of the address. */
_Atomic uint32_t *queue_dword(const struct queue *queue, uint64_t address, enum isa_access access);
_Atomic uint64_t *queue_qword(const struct queue *queue, uint64_t address, enum isa_access access);

#endif
