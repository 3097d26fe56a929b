/* The groups of tests in this program, one per file. Each returns its number of failures. */
#ifndef TESTS_API_CORE_GROUPS_H
#define TESTS_API_CORE_GROUPS_H

#include "hsa/api/common.h"
#include "hsa/api/handles.h"

/* An initialiser with the function in each memory order, the HSA 1.0 spellings included. */
#define IN_EVERY_ORDER(name)                                                      \
	{ name##_relaxed, name##_scacquire, name##_screlease, name##_scacq_screl, \
	  name##_acquire, name##_release,   name##_acq_rel }
#define ORDER_COUNT 7

/* The first of the agent's regions that has all these flags. */
hsa_region_t find_region(hsa_agent_t agent, uint32_t flags);

int system_tests(void);
int signal_tests(void);
int queue_tests(void);
int region_tests(void);
int executable_tests(void);
int code_object_tests(void);

#endif
