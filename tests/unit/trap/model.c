/* The trap ABI of r_version 10, as docs/internals/trap-abi.md gives it, in plain C. */
#include "model.h"

#include <stdlib.h>

#define BIT(position) (1U << (position))

enum {
	STATUS_SCC = BIT(0),
	STATUS_PRIV = BIT(5),
	STATUS_HALT = BIT(13),
	STATUS_SKIP_EXPORT = BIT(18),
	STATUS_BARRIER_COMPLETE = BIT(30), /* where the simulator keeps gfx12's */
	STATUS_NO_VGPRS = BIT(24),
	STATUS_RUNNING = BIT(6) | BIT(16), /* TRAP_EN and VALID */
	MEM_VIOL = BIT(8),
	SAVECTX = BIT(10),
	ILLEGAL_INST = BIT(11),
	XNACK_ERROR = BIT(28),
	MATH_BITS = 0x7f,
	WATCH_BITS = BIT(7) | BIT(12) | BIT(13) | BIT(14)
};

/* EC_QUEUE_WAVE_* of linux/kfd_ioctl.h. Code n is bit 9 + n of the payload. */
enum {
	ABORT = 1,
	TRAP,
	MATH_ERROR,
	ILLEGAL_INSTRUCTION,
	MEMORY_VIOLATION,
	APERTURE_VIOLATION
};

const struct abi abi_gfx9 = { .parking_ttmp = 7, .saves_ib_sts = true, .first_level_ttmp = 11 };

const struct abi abi_gfx94x = {
	.saves_ib_sts = true,
	.marking_ttmp = 11,
	.first_level_ttmp = 13,
	.step_bits = BIT(23) | BIT(24) | BIT(25),
	.host_trap_bits = BIT(22) | BIT(26),
};

const struct abi abi_gfx103 = { .first_level_ttmp = 11 };

const struct abi abi_gfx11 = {
	.parking_ttmp = 7,
	.may_lack_vgprs = true,
	.first_level_ttmp = 11,
	.step_bits = BIT(17) | BIT(18) | BIT(20),
};

const struct abi abi_gfx12 = {
	.parking_ttmp = 10,
	.marking_ttmp = 8,
	.may_lack_vgprs = true,
	.is_gfx12 = true,
	.first_level_ttmp = 11,
	.step_bits = BIT(17) | BIT(18) | BIT(20),
};

static uint32_t get(uint32_t word, unsigned high, unsigned low)
{
	return word >> low & (BIT(high - low + 1) - 1);
}

static void set(uint32_t *word, unsigned high, unsigned low, uint32_t value)
{
	*word ^= (get(*word, high, low) ^ value) << low;
}

uint32_t random_bits(void)
{
	static unsigned short seed[3] = { 1, 2, 3 };

	return jrand48(seed);
}

/* A quarter are all zeros, and a quarter all ones. */
static uint32_t random_or_extreme(void)
{
	return random_bits() % 2 ? random_bits() : -(random_bits() % 2);
}

static uint64_t random_mask(void)
{
	uint64_t high = random_or_extreme();

	return high << 32 | random_or_extreme();
}

/* From even odds for each bit down to 1 in 32, so that causes come alone as well as together. */
static uint32_t sparse_bits(void)
{
	uint32_t bits = random_bits();

	for (unsigned rounds = random_bits() % 5; rounds; rounds--)
		bits &= random_bits();
	return bits;
}

struct trap_state random_entry(const struct abi *abi, unsigned trap_id, bool host_trap)
{
	const uint32_t causes = MATH_BITS | WATCH_BITS | MEM_VIOL | SAVECTX | ILLEGAL_INST |
				XNACK_ERROR | abi->step_bits;
	struct trap_state entry = { 0 };

	for (unsigned i = 0; i < 16; i++)
		entry.ttmp[i] = random_bits();
	entry.ttmp[0] = random_or_extreme() & ~3U;
	/* A program does not run off the end of the address space. */
	entry.ttmp[1] = random_bits() % 0xffff | trap_id << 16 | host_trap << 24;
	entry.ttmp[1] |= random_bits() << 25;
	entry.ttmp[12] =
		STATUS_RUNNING | STATUS_PRIV | (random_bits() & (STATUS_SCC | STATUS_HALT));
	if (abi->may_lack_vgprs)
		entry.ttmp[12] |= random_bits() & STATUS_NO_VGPRS;
	entry.ttmp[14] = entry.ttmp[15] = 0; /* the TMA */

	entry.status = entry.ttmp[12] ^ (random_bits() & STATUS_SCC);
	entry.exec = random_mask();
	entry.vcc = random_mask();
	entry.m0 = random_bits();
	entry.mode = random_bits() & 0xffbff;
	entry.trapsts = sparse_bits() & causes;
	if (host_trap)
		entry.trapsts |= random_bits() & abi->host_trap_bits;
	entry.doorbell_reply = random_or_extreme() >> 1;
	if (abi->is_gfx12) {
		entry.ttmp[1] &= 0x0c00ffff; /* SCHED_MODE and the PC */
		set(&entry.ttmp[1], 31, 28, host_trap ? 0 : trap_id % 16);
		entry.ttmp[12] = get(entry.ttmp[12], 0, 0) << 9 | get(entry.status, 13, 13) << 14;
		/* Another wave may complete the barrier at any time. */
		entry.status |= random_bits() & STATUS_BARRIER_COMPLETE;
	}
	return entry;
}

static uint32_t error_codes(const struct trap_state *entry)
{
	uint32_t codes = 0;

	if (entry->trapsts & XNACK_ERROR)
		codes |= BIT(MEMORY_VIOLATION);
	else if (entry->trapsts & MEM_VIOL)
		codes |= BIT(APERTURE_VIOLATION);
	if (entry->trapsts & ILLEGAL_INST)
		codes |= BIT(ILLEGAL_INSTRUCTION);
	if (entry->trapsts & get(entry->mode, 18, 12))
		codes |= BIT(MATH_ERROR);
	return codes;
}

static unsigned trap_id_of(const struct abi *abi, const struct trap_state *entry)
{
	return abi->is_gfx12 ? get(entry->ttmp[1], 31, 28) : get(entry->ttmp[1], 23, 16);
}

uint32_t program_status(const struct abi *abi, const struct trap_state *entry)
{
	return abi->is_gfx12 ? (entry->status & ~STATUS_SCC) | get(entry->ttmp[12], 9, 9)
			     : entry->ttmp[12];
}

static bool stops(const struct abi *abi, const struct trap_state *entry)
{
	bool needs_cause = abi->is_gfx12 ? !trap_id_of(abi, entry) : get(entry->ttmp[1], 24, 24);

	if (needs_cause && abi->is_gfx12 && get(entry->mode, 11, 11))
		return true;
	if (needs_cause)
		return error_codes(entry) || entry->trapsts & abi->step_bits ||
		       (entry->trapsts & WATCH_BITS && get(entry->mode, 19, 19));
	return trap_id_of(abi, entry) != 3 || get(entry->ttmp[abi->first_level_ttmp], 23, 23);
}

static void stop(const struct abi *abi, struct trap_state *wave, unsigned trap_id, uint32_t codes)
{
	wave->interrupts = 1;
	wave->payload = (codes ? codes : BIT(TRAP)) << 9 | get(wave->doorbell_reply, 9, 0);
	set(&wave->ttmp[6], 30, 30, 1);
	set(&wave->ttmp[6], 29, 29, get(wave->status, 13, 13));
	set(&wave->ttmp[6], 28, 25, trap_id < 15 ? trap_id : 15);
	wave->status |= STATUS_HALT | (abi->is_gfx12 ? 0 : STATUS_SKIP_EXPORT);
	if (abi->parking_ttmp) {
		wave->ttmp[abi->parking_ttmp] = (uint32_t)wave->pc;
		set(&wave->ttmp[11], 22, 7, wave->pc >> 32);
		wave->pc = PARKED;
	}
	if (abi->marking_ttmp && !get(wave->ttmp[abi->marking_ttmp], 31, 31)) {
		wave->ttmp[4] = wave->ttmp[5] = 0;
		set(&wave->ttmp[6], 31, 31, 0);
		set(&wave->ttmp[abi->marking_ttmp], 31, 31, 1);
	}
}

struct trap_state expected_exit(const struct abi *abi, const struct trap_state *entry)
{
	struct trap_state wave = *entry;
	unsigned trap_id = trap_id_of(abi, entry);
	bool host_trap = get(entry->ttmp[1], 24, 24);
	uint32_t codes = error_codes(entry);

	wave.pc = (uint64_t)get(entry->ttmp[1], 15, 0) << 32 | entry->ttmp[0];
	wave.status = program_status(abi, entry) & ~STATUS_PRIV;
	if (abi->is_gfx12) {
		wave.sched_mode = get(entry->ttmp[1], 27, 26);
		set(&wave.ttmp[11], 27, 26, wave.sched_mode);
	}
	if (abi->saves_ib_sts)
		set(&wave.ib_sts, 20, 15, get(entry->ttmp[abi->first_level_ttmp], 31, 26));
	if (host_trap)
		wave.trapsts &= ~abi->host_trap_bits;
	else if (trap_id)
		wave.pc += 4;
	if (!host_trap && trap_id == 2)
		codes |= BIT(ABORT);
	if (stops(abi, entry))
		stop(abi, &wave, trap_id, codes);
	return wave;
}
