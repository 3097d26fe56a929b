/* Translates between the API's attributes of SVM ranges and the driver's, which keeps them all. */
#include <errno.h>
#include <inttypes.h>

#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/sharing/svm.h"

#define MAX_GRANULARITY 18 /* 1 GiB (ROCr, runtime.cpp) */

/* The attributes that are a flag to the driver. */
static const uint32_t flags_of[] = {
	[HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG] = KFD_SVM_FLAG_COHERENT,
	[HSA_AMD_SVM_ATTRIB_READ_ONLY] = KFD_SVM_FLAG_GPU_RO,
	[HSA_AMD_SVM_ATTRIB_HIVE_LOCAL] = KFD_SVM_FLAG_HIVE_LOCAL,
	[HSA_AMD_SVM_ATTRIB_READ_MOSTLY] = KFD_SVM_FLAG_GPU_READ_MOSTLY,
	[HSA_AMD_SVM_ATTRIB_GPU_EXEC] = KFD_SVM_FLAG_GPU_EXEC,
};

/* The three kinds of access are in the same order on both sides. */
#define ACCESS_SHIFT (HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE - KFD_SVM_ACCESS)

static void offer_svm(struct features *features)
{
	features->has_svm = kfd_has_svm();
}

SUBSCRIBE(.features_asked = offer_svm)

hsa_status_t svm_begin(const char *caller, const void *ptr, size_t size,
		       enum kfd_svm_operation operation, struct kfd_svm_request *request)
{
	uintptr_t first = (uintptr_t)ptr & -kfd_page_size();

	REQUIRE_INIT_FOR(caller);
	REQUIRE_FOR(caller, first, "ptr", NOT_NULL);
	REQUIRE_FOR(caller,
		    size > 0 && size <= UINTPTR_MAX - kfd_page_size() -
						min((uintptr_t)ptr, UINTPTR_MAX - kfd_page_size()),
		    "size", "be above 0, and end within the address space");
	if (!kfd_has_svm())
		return fail(
			HSA_STATUS_ERROR_NOT_SUPPORTED,
			"%s needs shared virtual memory, which the driver lacks or HSA_USE_SVM=0 turns "
			"off\nUse a kernel with CONFIG_HSA_AMD_SVM, and unset the variable",
			caller);
	request->args = (struct kfd_svm_args){
		first, round_up((uintptr_t)ptr + size, kfd_page_size()) - first, operation, 0
	};
	return HSA_STATUS_SUCCESS;
}

hsa_status_t svm_submit(struct kfd_svm_request *request)
{
	int error = kfd_svm_submit(request);

	if (!error)
		return HSA_STATUS_SUCCESS;
	return fail(
		HSA_STATUS_ERROR,
		"cannot %s the SVM attributes of %" PRIu64 " bytes at %#" PRIx64 ": %s",
		request->args.op == KFD_SVM_SET ? "set" : "read", request->args.size,
		request->args.start_addr,
		kfd_error_or_else(error == -ENOMEM
					  ? "Free some memory"
					  : "All of them must be mapped, and none be of a pool"));
}

static uint32_t flag_of(uint64_t attribute)
{
	return attribute < ARRAY_SIZE(flags_of) ? flags_of[attribute] : 0;
}

static bool names_agent(uint64_t attribute)
{
	return attribute >= HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE &&
	       attribute <= HSA_AMD_SVM_ATTRIB_ACCESS_QUERY;
}

static struct agent *agent_in(const hsa_amd_svm_attribute_pair_t *pair)
{
	return agent_from_handle((hsa_agent_t){ pair->value });
}

static hsa_status_t refuse_pair(const char *caller, const hsa_amd_svm_attribute_pair_t *pair)
{
	if (pair->attribute < ARRAY_SIZE(flags_of) || names_agent(pair->attribute))
		return refuse_argument(
			caller, "attribute_list",
			"have only attributes that can be set, or that can be asked, as the call is");
	return refuse_attribute(caller, (unsigned)pair->attribute);
}

struct change {
	struct kfd_svm_request request;
	uint32_t flags[2]; /* to clear, and to set */
};

static hsa_status_t add_change(const char *caller, struct change *change,
			       const hsa_amd_svm_attribute_pair_t *pair)
{
	const struct agent *agent = agent_in(pair);

	switch (pair->attribute) {
	case HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG:
		REQUIRE_FOR(caller, pair->value <= HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED,
			    "attribute_list", "give the grain as fine or coarse");
		change->flags[pair->value == HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED] |=
			KFD_SVM_FLAG_COHERENT;
		break;
	case HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY:
		kfd_svm_add(&change->request, KFD_SVM_GRANULARITY,
			    (uint32_t)min(pair->value, MAX_GRANULARITY));
		break;
	case HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION:
		REQUIRE_HANDLE_FOR(caller, agent || !pair->value, AGENT, "attribute_list");
		kfd_svm_add(&change->request, KFD_SVM_PREFERRED_LOC, svm_location_of(agent));
		break;
	case HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE ... HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS:
		REQUIRE_HANDLE_FOR(caller, agent, AGENT, "attribute_list");
		if (agent->device)
			kfd_svm_add(&change->request, pair->attribute - ACCESS_SHIFT,
				    agent->node->gpu_id);
		else
			change->flags[pair->attribute != HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS] |=
				KFD_SVM_FLAG_HOST_ACCESS;
		break;
	default:
		if (!flag_of(pair->attribute))
			return refuse_pair(caller, pair);
		change->flags[pair->value != 0] |= flag_of(pair->attribute);
	}
	return HSA_STATUS_SUCCESS;
}

/* This also bounds a request, and the time that these checks take. */
static bool repeats_earlier(const hsa_amd_svm_attribute_pair_t *list, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (names_agent(list[i].attribute) && names_agent(list[index].attribute)
			    ? list[i].value == list[index].value
			    : list[i].attribute == list[index].attribute)
			return true;
	return false;
}

hsa_status_t hsa_amd_svm_attributes_set(void *ptr, size_t size,
					hsa_amd_svm_attribute_pair_t *attribute_list,
					size_t attribute_count)
{
	struct change change = { 0 };

	TRY(svm_begin(__func__, ptr, size, KFD_SVM_SET, &change.request));
	REQUIRE(attribute_list || !attribute_count, "attribute_list",
		"not be NULL if there are any");
	for (size_t i = 0; i < attribute_count; i++) {
		if (repeats_earlier(attribute_list, i))
			return fail(
				HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
				"cannot set the SVM attributes at %p: entry %zu repeats the attribute "
				"or the agent of an earlier one",
				ptr, i);
		TRY(add_change(__func__, &change, &attribute_list[i]));
	}
	/* The CPUs share a flag, which stays if any of them needs it. */
	change.flags[false] &= ~change.flags[true];
	if (change.flags[false])
		kfd_svm_add(&change.request, KFD_SVM_CLR_FLAGS, change.flags[false]);
	if (change.flags[true])
		kfd_svm_add(&change.request, KFD_SVM_SET_FLAGS, change.flags[true]);
	return svm_submit(&change.request);
}

/* All that the driver knows of a range. It answers in the request's own attributes. */
struct survey {
	struct kfd_svm_request request;
	const struct kfd_svm_attribute *set_everywhere, *clear_everywhere;
	const struct kfd_svm_attribute *granularity, *preferred;
	struct kfd_svm_attribute *prefetched;
	const struct kfd_svm_attribute *access[KFD_MAX_DEVICES];
};

static hsa_status_t take_survey(struct survey *survey)
{
	struct kfd_svm_request *request = &survey->request;

	survey->set_everywhere = kfd_svm_add(request, KFD_SVM_SET_FLAGS, 0);
	survey->clear_everywhere = kfd_svm_add(request, KFD_SVM_CLR_FLAGS, 0);
	survey->granularity = kfd_svm_add(request, KFD_SVM_GRANULARITY, 0);
	survey->preferred = kfd_svm_add(request, KFD_SVM_PREFERRED_LOC, 0);
	survey->prefetched = kfd_svm_add(request, KFD_SVM_PREFETCH_LOC, 0);
	for (size_t i = 0; gpu_at(i); i++)
		survey->access[i] = kfd_svm_add(request, KFD_SVM_ACCESS, gpu_at(i)->node->gpu_id);
	return svm_submit(request);
}

static uint64_t agent_at_location(uint32_t location)
{
	return agent_handle(location ? gpu_of_driver_id(location) : agent_at(0)).handle;
}

static hsa_amd_svm_model_t grain_in(const struct survey *survey)
{
	if (survey->set_everywhere->value & KFD_SVM_FLAG_COHERENT)
		return HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED;
	return survey->clear_everywhere->value & KFD_SVM_FLAG_COHERENT
		       ? HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED
		       : HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE;
}

static hsa_amd_svm_attribute_t access_in(const struct survey *survey, const struct agent *agent)
{
	if (agent->device)
		return survey->access[agent->index]->type + ACCESS_SHIFT;
	return survey->set_everywhere->value & KFD_SVM_FLAG_HOST_ACCESS
		       ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE
		       : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

static hsa_status_t answer_pair(const char *caller, const struct survey *survey,
				hsa_amd_svm_attribute_pair_t *pair)
{
	switch (pair->attribute) {
	case HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG:
		pair->value = grain_in(survey);
		break;
	case HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY:
		pair->value = survey->granularity->value;
		break;
	case HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION:
		pair->value = agent_at_location(survey->preferred->value);
		break;
	case HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION:
		pair->value = agent_at_location(survey->prefetched->value);
		break;
	case HSA_AMD_SVM_ATTRIB_ACCESS_QUERY:
		REQUIRE_HANDLE_FOR(caller, agent_in(pair), AGENT, "attribute_list");
		pair->attribute = access_in(survey, agent_in(pair));
		break;
	default:
		if (!flag_of(pair->attribute))
			return refuse_pair(caller, pair);
		pair->value = (survey->set_everywhere->value & flag_of(pair->attribute)) != 0;
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_svm_attributes_get(void *ptr, size_t size,
					hsa_amd_svm_attribute_pair_t *attribute_list,
					size_t attribute_count)
{
	struct survey survey;

	TRY(svm_begin(__func__, ptr, size, KFD_SVM_GET, &survey.request));
	REQUIRE(attribute_list || !attribute_count, "attribute_list",
		"not be NULL if there are any");

	/* First, so that a prefetch which ends meanwhile is seen by one of the two. */
	struct foresight foresight = prefetches_foresee(
		(struct range){ survey.request.args.start_addr, survey.request.args.size });

	TRY(take_survey(&survey));
	if (foresight.has_all)
		survey.prefetched->value = foresight.location;
	else if (foresight.has_some && foresight.location != survey.prefetched->value)
		survey.prefetched->value = KFD_SVM_NO_LOCATION;
	for (size_t i = 0; i < attribute_count; i++)
		TRY(answer_pair(__func__, &survey, &attribute_list[i]));
	return HSA_STATUS_SUCCESS;
}
