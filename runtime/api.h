/*
 * What every API function does first and last: check its arguments, and hand back an answer.
 * The macros return from the function that uses them.
 */
#ifndef HSALITE_RUNTIME_API_H
#define HSALITE_RUNTIME_API_H

#include <string.h>

#include "runtime/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* hsa_init, for a caller that reports the failure itself. */
hsa_status_t runtime_open(void);

/* Whether hsa_init is in force. */
bool runtime_is_open(void);

#define REQUIRE_INIT()                                                                            \
	do {                                                                                      \
		if (!runtime_is_open())                                                           \
			return fail(HSA_STATUS_ERROR_NOT_INITIALIZED,                             \
				    "%s needs a running runtime: call hsa_init first", __func__); \
	} while (0)

#define REQUIRE(condition)                                                                        \
	do {                                                                                      \
		if (!(condition))                                                                 \
			return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,                            \
				    "%s refuses its arguments: they must satisfy `%s`", __func__, \
				    #condition);                                                  \
	} while (0)

/* For the result of a look-up by handle. KIND is the end of an HSA_STATUS_ERROR_INVALID_ name. */
#define REQUIRE_HANDLE(object, KIND)                                                            \
	do {                                                                                    \
		REQUIRE_INIT();                                                                 \
		if (!(object))                                                                  \
			return fail(                                                            \
				HSA_STATUS_ERROR_INVALID_##KIND,                                \
				"%s needs a live handle of the kind %s, and was given another " \
				"value or one that is destroyed",                               \
				__func__, #KIND);                                               \
	} while (0)

/* Passes on the failure of a step that needs no undoing. */
#define TRY(call)                                \
	do {                                     \
		hsa_status_t tried = (call);     \
		if (tried != HSA_STATUS_SUCCESS) \
			return tried;            \
	} while (0)

static inline hsa_status_t answer_bytes(void *value, const void *bytes, size_t size)
{
	memcpy(value, bytes, size);
	return HSA_STATUS_SUCCESS;
}

/* The end of a get_info function: ANSWER(value, uint32_t, 64), ANSWER(value, bool[2], 1, 0). */
#define ANSWER(value, type, ...) \
	answer_bytes(value, &(__typeof__(type)){ __VA_ARGS__ }, sizeof(type))

#define UNKNOWN_ATTRIBUTE(attribute)                                                              \
	fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%s: this object has no attribute %#x", __func__, \
	     (unsigned)(attribute))

static inline bool is_power_of_two(uint64_t value)
{
	return value && !(value & (value - 1));
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
