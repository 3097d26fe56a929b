/*
 * The trap ABI in plain C: what a wave looks like when a second-level handler starts, and what it
 * must look like when that returns. The numbers are written out here again, and not taken from
 * trap/registers.h, so that a mistake there shows. For one thread.
 */
#ifndef TESTS_TRAP_MODEL_H
#define TESTS_TRAP_MODEL_H

#include <stdbool.h>
#include <stdint.h>

struct abi {
	unsigned parking_ttmp; /* 0 if it does not park */
	unsigned marking_ttmp; /* whose bit 31 marks the first stop, or 0 */
	bool saves_ib_sts;
	bool may_lack_vgprs;
	bool is_gfx12;
	unsigned first_level_ttmp;
	uint32_t step_bits;	 /* of TRAPSTS: wave start, wave end and single step */
	uint32_t host_trap_bits; /* of TRAPSTS: those that a host trap clears */
};

extern const struct abi abi_gfx9, abi_gfx94x, abi_gfx103, abi_gfx11, abi_gfx12;

/* On gfx12 too, STATUS, MODE and TRAPSTS are as on gfx11: the simulator divides them up. */
struct trap_state {
	uint64_t pc; /* after the return */
	uint64_t exec, vcc;
	uint32_t ttmp[16];
	uint32_t m0, status, mode, trapsts, ib_sts, sched_mode;
	uint32_t doorbell_reply; /* the id, below junk */
	unsigned interrupts;
	uint32_t payload;	    /* of the last interrupt */
	bool has_ended, is_waiting; /* if the handler has not returned */
};

/* Stands for any address in the handler at which a wave may be parked. */
#define PARKED UINT64_MAX

uint32_t random_bits(void);

/* Garbage wherever the ABI allows it. A host trap or a trap id of 0 to 255 brought the wave in. */
struct trap_state random_entry(const struct abi *abi, unsigned trap_id, bool host_trap);

/* STATUS as it was at the trap. */
uint32_t program_status(const struct abi *abi, const struct trap_state *entry);

/* The ttmps that the handler may use as it likes are returned as they were. */
struct trap_state expected_exit(const struct abi *abi, const struct trap_state *entry);

#endif
