/* The API's view of target ids, and of the wavefronts that each has. */
#include "runtime/agent/isa.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/base/locks.h"

struct isa {
	struct isa *next;
	struct target_id target;
	char name[80];
	uint32_t wavefront_size; /* the default; its address is the wavefront's handle */
};

static struct isa *isas;
static struct lock lock = LOCK_INIT(LOCK_ISAS);

hsa_status_t isa_of_target(const struct target_id *target, hsa_isa_t *handle)
{
	struct isa wanted = { NULL, *target, "", target->processor->isa->default_wave_size };
	struct isa **link = &isas;

	snprintf(wanted.name, sizeof(wanted.name), TARGET_ISA_PREFIX "%s",
		 target_name(target).text);
	lock_acquire(&lock);
	while (*link && strcmp((*link)->name, wanted.name) != 0)
		link = &(*link)->next;
	if (!*link) {
		*link = malloc(sizeof(wanted));
		if (*link)
			**link = wanted;
	}
	handle->handle = (uintptr_t)*link;
	lock_release(&lock);
	return handle->handle ? HSA_STATUS_SUCCESS : fail_for_memory("name an ISA");
}

static const struct isa *isa_from_handle(hsa_isa_t handle)
{
	lock_acquire(&lock);
	const struct isa *isa = isas;

	while (isa && (uintptr_t)isa != handle.handle)
		isa = isa->next;
	lock_release(&lock);
	return isa;
}

hsa_status_t hsa_isa_from_name(const char *name, hsa_isa_t *isa)
{
	struct loader_error error;
	struct target_id target;

	REQUIRE_INIT();
	REQUIRE_POINTER(name);
	REQUIRE_POINTER(isa);
	if (!target_parse(name, &target, &error))
		return fail(HSA_STATUS_ERROR_INVALID_ISA_NAME, "hsa_isa_from_name: %s",
			    error.message);
	return isa_of_target(&target, isa);
}

/* A GPU lists one ISA, although generic code runs on it too: HIP 6 gives up on a GPU with two. */
hsa_status_t hsa_agent_iterate_isas(hsa_agent_t handle,
				    hsa_status_t (*callback)(hsa_isa_t isa, void *data), void *data)
{
	const struct agent *agent = agent_from_handle(handle);
	hsa_isa_t isa;

	REQUIRE_HANDLE(agent, AGENT, "agent");
	REQUIRE_POINTER(callback);
	if (!agent->device)
		return HSA_STATUS_SUCCESS;
	TRY(isa_of_target(&agent->target, &isa));
	return callback(isa, data);
}

static hsa_status_t answer_of_isa(const char *caller, hsa_isa_t handle, hsa_isa_info_t attribute,
				  void *value)
{
	const struct isa *isa = isa_from_handle(handle);

	REQUIRE_HANDLE_FOR(caller, isa, ISA, "isa");
	REQUIRE_FOR(caller, value, "value", NOT_NULL);
	switch (attribute) {
	case HSA_ISA_INFO_NAME_LENGTH: /* with the NUL: rocminfo allocates no more than this */
		return ANSWER(value, uint32_t, (uint32_t)strlen(isa->name) + 1);
	case HSA_ISA_INFO_NAME:
		return answer_bytes(value, isa->name, strlen(isa->name) + 1);
	case HSA_ISA_INFO_CALL_CONVENTION_COUNT:
		return ANSWER(value, uint32_t, 1);
	/* These two are deprecated, and ROCr gives the same figures for every GPU. */
	case HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE:
		return ANSWER(value, uint32_t, 64);
	case HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT:
		return ANSWER(value, uint32_t, 40);
	case HSA_ISA_INFO_MACHINE_MODELS:
		return ANSWER(value, bool[2], [HSA_MACHINE_MODEL_LARGE] = true);
	case HSA_ISA_INFO_PROFILES:
		return ANSWER(value, bool[2], [HSA_PROFILE_BASE] = true);
	case HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES:
	case HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES:
		return ANSWER(value, bool[3], [HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR] = true);
	case HSA_ISA_INFO_FAST_F16_OPERATION:
		return ANSWER(value, bool, true);
	case HSA_ISA_INFO_WORKGROUP_MAX_DIM:
		return ANSWER(value, uint16_t[3], MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE);
	case HSA_ISA_INFO_WORKGROUP_MAX_SIZE:
		return ANSWER(value, uint32_t, MAX_GROUP_SIZE);
	case HSA_ISA_INFO_GRID_MAX_DIM:
		return ANSWER(value, hsa_dim3_t, UINT32_MAX, UINT32_MAX, UINT32_MAX);
	case HSA_ISA_INFO_GRID_MAX_SIZE:
		return ANSWER(value, uint64_t, UINT64_MAX);
	case HSA_ISA_INFO_FBARRIER_MAX_SIZE:
		return ANSWER(value, uint32_t, MAX_FBARRIERS);
	default:
		return refuse_attribute(caller, attribute);
	}
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value)
{
	return answer_of_isa(__func__, isa, attribute, value);
}

hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index, void *value)
{
	REQUIRE_HANDLE(isa_from_handle(isa), ISA, "isa");
	if (index != 0)
		return fail(
			HSA_STATUS_ERROR_INVALID_INDEX,
			"hsa_isa_get_info: an ISA has one call convention, so the index must be 0");
	return answer_of_isa(__func__, isa, attribute, value);
}

hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t profile, uint16_t *mask)
{
	REQUIRE_HANDLE(isa_from_handle(isa), ISA, "isa");
	REQUIRE_POINTER(mask);
	REQUIRE(profile <= HSA_PROFILE_FULL, "profile", "be one of the two profiles");
	return ANSWER(mask, uint16_t, 0);
}

hsa_status_t hsa_isa_get_round_method(hsa_isa_t isa, hsa_fp_type_t fp_type,
				      hsa_flush_mode_t flush_mode, hsa_round_method_t *round_method)
{
	REQUIRE_HANDLE(isa_from_handle(isa), ISA, "isa");
	REQUIRE(is_power_of_two(fp_type) && fp_type <= HSA_FP_TYPE_64, "fp_type",
		"be one of the three floating-point types");
	REQUIRE(flush_mode == HSA_FLUSH_MODE_FTZ || flush_mode == HSA_FLUSH_MODE_NON_FTZ,
		"flush_mode", "be one of the two flush modes");
	REQUIRE_POINTER(round_method);
	*round_method = HSA_ROUND_METHOD_SINGLE;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_compatible(hsa_isa_t code_object_isa, hsa_isa_t agent_isa, bool *result)
{
	const struct isa *code = isa_from_handle(code_object_isa),
			 *gpu = isa_from_handle(agent_isa);
	struct loader_error error;

	REQUIRE_HANDLE(code, ISA, "code_object_isa");
	REQUIRE_HANDLE(gpu, ISA, "agent_isa");
	REQUIRE_POINTER(result);
	*result = target_runs_on(&code->target, &gpu->target, &error);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_iterate_wavefronts(hsa_isa_t handle,
					hsa_status_t (*callback)(hsa_wavefront_t wavefront,
								 void *data),
					void *data)
{
	const struct isa *isa = isa_from_handle(handle);

	REQUIRE_HANDLE(isa, ISA, "isa");
	REQUIRE_POINTER(callback);
	return callback((hsa_wavefront_t){ (uintptr_t)&isa->wavefront_size }, data);
}

hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute,
				    void *value)
{
	hsa_isa_t owner = { wavefront.handle - offsetof(struct isa, wavefront_size) };
	const struct isa *isa = isa_from_handle(owner);

	REQUIRE_HANDLE(isa, WAVEFRONT, "wavefront");
	REQUIRE(attribute == HSA_WAVEFRONT_INFO_SIZE, "attribute", "be HSA_WAVEFRONT_INFO_SIZE");
	REQUIRE_POINTER(value);
	return ANSWER(value, uint32_t, isa->wavefront_size);
}
