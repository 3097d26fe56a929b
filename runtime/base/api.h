/*
 * What every API function does first and last: check its arguments, and hand back an answer.
 * The macros return from the function that uses them.
 */
#ifndef HSALITE_RUNTIME_BASE_API_H
#define HSALITE_RUNTIME_BASE_API_H

#include <string.h>

#include "runtime/base/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* hsa_init, for a caller that reports the failure itself. */
hsa_status_t runtime_open(void);

/* Whether hsa_init is in force. To the message sink it never is. */
bool runtime_is_open(void);

__attribute__((cold)) hsa_status_t refuse_closed(const char *function);
__attribute__((cold)) hsa_status_t refuse_arguments(const char *function, const char *condition);
__attribute__((cold)) hsa_status_t refuse_handle(const char *function, hsa_status_t status);
__attribute__((cold)) hsa_status_t refuse_attribute(const char *function, unsigned attribute);

/* Tells the compiler and the linter that a refusal is never a success. */
static inline hsa_status_t as_failure(hsa_status_t status)
{
	if (status == HSA_STATUS_SUCCESS)
		__builtin_unreachable();
	return status;
}

#define REFUSE_UNLESS(condition, refusal)           \
	do {                                        \
		if (!(condition))                   \
			return as_failure(refusal); \
	} while (0)

#define REQUIRE_INIT() REFUSE_UNLESS(runtime_is_open(), refuse_closed(__func__))
#define REQUIRE(condition) REFUSE_UNLESS(condition, refuse_arguments(__func__, #condition))

/* For the result of a look-up by handle. KIND is the end of an HSA_STATUS_ERROR_INVALID_ name. */
#define REQUIRE_HANDLE(object, KIND)                 \
	REFUSE_UNLESS(runtime_is_open() && (object), \
		      refuse_handle(__func__, (hsa_status_t)HSA_STATUS_ERROR_INVALID_##KIND))

/* Passes on the failure of a step that needs no undoing. */
#define TRY(call)                                \
	do {                                     \
		hsa_status_t tried = (call);     \
		if (tried != HSA_STATUS_SUCCESS) \
			return tried;            \
	} while (0)

/*
 * A step of an iteration. Its callback may destroy what is iterated over, or shut the runtime down,
 * so the condition looks the handle up again. If it is gone, the iteration is over.
 */
#define VISIT(call, is_still_there)                \
	do {                                       \
		TRY(call);                         \
		if (!(is_still_there))             \
			return HSA_STATUS_SUCCESS; \
	} while (0)

static inline hsa_status_t answer_bytes(void *value, const void *bytes, size_t size)
{
	memcpy(value, bytes, size);
	return HSA_STATUS_SUCCESS;
}

/* The end of a get_info function: ANSWER(value, uint32_t, 64), ANSWER(value, bool[2], 1, 0). */
#define ANSWER(value, type, ...) \
	answer_bytes(value, &(__typeof__(type)){ __VA_ARGS__ }, sizeof(type))

#define UNKNOWN_ATTRIBUTE(attribute) as_failure(refuse_attribute(__func__, attribute))

static inline bool is_power_of_two(uint64_t value)
{
	return value && !(value & (value - 1));
}

static inline uint64_t min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
