/* The rules of the driver and the packet processors, as constant data. For any thread. */
#ifndef SIM_REPORT_RULES_H
#define SIM_REPORT_RULES_H

/* Numbered as in docs/internals/simulator.md. */
enum rule {
	NO_RULE,
	RULE_UNMAPPED,
	RULE_OTHER_GPU,
	RULE_PERMISSION,
	RULE_QUEUE_BUFFERS,
	RULE_SAVE_AREA,
	RULE_MES_POINTER,
	RULE_RING_SIZE,
	RULE_EARLY_FETCH,
	RULE_DOORBELL,
	RULE_QUEUE_FIELDS,
	RULE_READ_INDEX,
	RULE_BARRIER,
	RULE_COHERENCE,
	RULE_CODE_CACHE,
	RULE_SMALL_BAR,
	RULE_HDP,
	RULE_MMAP_FILE,
	RULE_TEARDOWN,
	RULE_EINTR,
	RULE_REINIT,
	RULE_FORK,
	RULE_SETUP_ORDER,
	RULE_WAKEUPS,
	RULE_EVENT_LIMITS,
	RULE_SCRATCH,
	RULE_SCRATCH_INDEX,
	RULE_FAULTS,
	RULE_ATOMICS,
	RULE_SDMA,
	RULE_TOPOLOGY,
	RULE_SDMA0,
	RULE_XGMI_ENGINE,
	RULE_EARLY_POLL,
	RULE_SCRATCH_REPEAT,
	RULE_SCRATCH_IN_USE,
	RULE_SHARING,
	RULE_GEM_VA,
	RULE_GEM_HANDLE,
	RULE_RESERVATION,
	RULE_SHARED_SIGNAL,
	RULE_LOCKING,
	RULE_XNACK,
	RULE_SHARED_BUDGET,
	RULE_SMALL_SAVE_AREA,
	RULES
};

_Static_assert(RULES <= 64, "a set of rules is one 64-bit word");

struct rule_text {
	const char *name; /* for --waive */
	const char *title;
	const char *hardware; /* follows "On real hardware" */
};

extern const struct rule_text rules[RULES];

#endif
