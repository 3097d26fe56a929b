/* Reads and changes the values of signals. These are hot paths, so they trust their handles. */
#include "kfd/queue.h"
#include "runtime/base/activity.h"
#include "runtime/base/events.h"
#include "runtime/base/orderings.h"
#include "runtime/signal/signal.h"
#include "runtime/signal/wait.h"

static inline struct signal *unchecked(hsa_signal_t handle)
{
	return (struct signal *)handle.handle;
}

/* The change before this load pairs with the count of a new watcher, before its first check. */
static inline void wake_sleepers(struct signal *signal)
{
	if (signal->watcher_count)
		signal_changed(signal);
}

static void ring_doorbell(const struct signal *doorbell, uint64_t index)
{
	if (is_observed() || are_doorbells_followed)
		ANNOUNCE(doorbell_ringing, &doorbell->abi.queue_ptr->hsa_queue);
	kfd_ring_doorbell(doorbell->abi.hardware_doorbell_ptr, index);
}

void signal_store(struct signal *signal, int64_t value)
{
	if (signal->abi.kind == AMD_SIGNAL_KIND_DOORBELL) {
		ring_doorbell(signal, (uint64_t)value);
		return;
	}
	/* A mere release is faster, but the next load could pass it and miss a new watcher. */
	__atomic_store_n(&signal->abi.value, value, __ATOMIC_SEQ_CST);
	wake_sleepers(signal);
}

void signal_decrement(struct signal *signal)
{
	hsa_signal_subtract_relaxed(signal_handle(signal), 1);
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal)
{
	return signal_load(unchecked(signal));
}
ALSO_ACQUIRING(hsa_signal_load);

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
	signal_store(unchecked(signal), value);
}
ALSO_RELEASING(hsa_signal_store);

/* Wakes nobody. A doorbell has no value to overwrite: that word is the register's address. */
void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
	if (unchecked(signal)->abi.kind != AMD_SIGNAL_KIND_DOORBELL)
		__atomic_store_n(&unchecked(signal)->abi.value, value, __ATOMIC_RELEASE);
}
ALSO_NAMED(hsa_signal_silent_store, screlease);

hsa_signal_value_t hsa_signal_exchange_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
	int64_t old = __atomic_exchange_n(&unchecked(signal)->abi.value, value, __ATOMIC_SEQ_CST);

	wake_sleepers(unchecked(signal));
	return old;
}
IN_EVERY_ORDERING(hsa_signal_exchange);

hsa_signal_value_t hsa_signal_cas_relaxed(hsa_signal_t signal, hsa_signal_value_t expected,
					  hsa_signal_value_t value)
{
	if (__atomic_compare_exchange_n(&unchecked(signal)->abi.value, &expected, value, false,
					__ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
		wake_sleepers(unchecked(signal));
	return expected;
}
IN_EVERY_ORDERING(hsa_signal_cas);

#define ARITHMETIC(stem, builtin)                                                \
	void stem##_relaxed(hsa_signal_t signal, hsa_signal_value_t value)       \
	{                                                                        \
		builtin(&unchecked(signal)->abi.value, value, __ATOMIC_SEQ_CST); \
		wake_sleepers(unchecked(signal));                                \
	}                                                                        \
	IN_EVERY_ORDERING(stem)

ARITHMETIC(hsa_signal_add, __atomic_fetch_add);
ARITHMETIC(hsa_signal_subtract, __atomic_fetch_sub);
ARITHMETIC(hsa_signal_and, __atomic_fetch_and);
ARITHMETIC(hsa_signal_or, __atomic_fetch_or);
ARITHMETIC(hsa_signal_xor, __atomic_fetch_xor);

hsa_signal_value_t hsa_signal_wait_relaxed(hsa_signal_t signal, hsa_signal_condition_t condition,
					   hsa_signal_value_t compare_value, uint64_t timeout_hint,
					   hsa_wait_state_t wait_state_hint)
{
	struct condition wanted = { unchecked(signal), condition, compare_value };
	int64_t value;

	wait_for_program(&wanted, 1, timeout_hint, wait_state_hint, &value);
	return value;
}
ALSO_ACQUIRING(hsa_signal_wait);
