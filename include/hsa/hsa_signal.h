/*
 * Part of hsa.h: signals, the 64-bit counters that the host and the GPUs update and wait on.
 *
 * A function's suffix is its memory order: relaxed, scacquire, screlease, or both (scacq_screl).
 */
#ifndef HSALITE_HSA_SIGNAL_H
#define HSALITE_HSA_SIGNAL_H

#include "hsa_agent.h"

HSA_BEGIN_DECLARATIONS

/* The handle is the address of an amd_signal_t, and 0 stands for no signal. */
typedef struct hsa_signal_s {
	uint64_t handle;
} hsa_signal_t;

typedef int64_t hsa_signal_value_t;

/* consumers lists the agents that may wait on the signal; an empty list means all. */
hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
			       const hsa_agent_t *consumers, hsa_signal_t *signal);
hsa_status_t hsa_signal_destroy(hsa_signal_t signal);

/* Loads and stores */

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal);
hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal);
void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value);
/* A silent store need not wake a waiter. */
void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_silent_store_screlease(hsa_signal_t signal, hsa_signal_value_t value);

/* Waits */

/* Read as: the signal's value, the condition, the value to compare with. */
typedef enum {
	HSA_SIGNAL_CONDITION_EQ = 0,
	HSA_SIGNAL_CONDITION_NE = 1,
	HSA_SIGNAL_CONDITION_LT = 2,
	HSA_SIGNAL_CONDITION_GTE = 3,
} hsa_signal_condition_t;

typedef enum {
	HSA_WAIT_STATE_BLOCKED = 0, /* sleep */
	HSA_WAIT_STATE_ACTIVE = 1,  /* spin */
} hsa_wait_state_t;

/* Returns the last value seen, which may not meet the condition. The timeout is in system ticks. */
hsa_signal_value_t hsa_signal_wait_relaxed(hsa_signal_t signal, hsa_signal_condition_t condition,
					   hsa_signal_value_t compare_value, uint64_t timeout_hint,
					   hsa_wait_state_t wait_state_hint);
hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
					     hsa_signal_value_t compare_value,
					     uint64_t timeout_hint,
					     hsa_wait_state_t wait_state_hint);

/* Read-modify-write. Exchange and compare-and-swap return the old value. */

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_and_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_or_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_xor_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);

hsa_signal_value_t hsa_signal_exchange_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_screlease(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);

hsa_signal_value_t hsa_signal_cas_relaxed(hsa_signal_t signal, hsa_signal_value_t expected,
					  hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_scacquire(hsa_signal_t signal, hsa_signal_value_t expected,
					    hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_screlease(hsa_signal_t signal, hsa_signal_value_t expected,
					    hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_scacq_screl(hsa_signal_t signal, hsa_signal_value_t expected,
					      hsa_signal_value_t value);

/* Groups: a fixed list of signals to wait on together */

typedef struct hsa_signal_group_s {
	uint64_t handle;
} hsa_signal_group_t;

hsa_status_t hsa_signal_group_create(uint32_t num_signals, const hsa_signal_t *signals,
				     uint32_t num_consumers, const hsa_agent_t *consumers,
				     hsa_signal_group_t *signal_group);
hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t signal_group);
/* Takes a condition and a value per member, and gives back a member that meets its condition. */
hsa_status_t hsa_signal_group_wait_any_relaxed(hsa_signal_group_t signal_group,
					       const hsa_signal_condition_t *conditions,
					       const hsa_signal_value_t *compare_values,
					       hsa_wait_state_t wait_state_hint,
					       hsa_signal_t *signal, hsa_signal_value_t *value);
hsa_status_t hsa_signal_group_wait_any_scacquire(hsa_signal_group_t signal_group,
						 const hsa_signal_condition_t *conditions,
						 const hsa_signal_value_t *compare_values,
						 hsa_wait_state_t wait_state_hint,
						 hsa_signal_t *signal, hsa_signal_value_t *value);

/* The HSA 1.0 spellings of the same memory orders */

hsa_signal_value_t hsa_signal_load_acquire(hsa_signal_t signal);
void hsa_signal_store_release(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_wait_acquire(hsa_signal_t signal, hsa_signal_condition_t condition,
					   hsa_signal_value_t compare_value, uint64_t timeout_hint,
					   hsa_wait_state_t wait_state_hint);

void hsa_signal_add_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_subtract_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_and_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_or_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_xor_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

hsa_signal_value_t hsa_signal_exchange_acquire(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_release(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

hsa_signal_value_t hsa_signal_cas_acquire(hsa_signal_t signal, hsa_signal_value_t expected,
					  hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_release(hsa_signal_t signal, hsa_signal_value_t expected,
					  hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_acq_rel(hsa_signal_t signal, hsa_signal_value_t expected,
					  hsa_signal_value_t value);

HSA_END_DECLARATIONS

#endif
