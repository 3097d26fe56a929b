/* hsa_system_get_info, and the calls that ask about extensions. */
#include "runtime/system/system.h"

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/code/loader_extension.h"

#define LOADER_MINOR 3

static const struct extension {
	uint16_t id;
	bool is_present; /* with major version 1 */
	uint16_t minor;
	const char *name;
} extensions[] = {
	{ HSA_EXTENSION_FINALIZER, .name = "HSA_EXTENSION_FINALIZER" },
	{ HSA_EXTENSION_IMAGES, .name = "HSA_EXTENSION_IMAGES" },
	{ HSA_EXTENSION_PERFORMANCE_COUNTERS, .name = "HSA_EXTENSION_PERFORMANCE_COUNTERS" },
	{ HSA_EXTENSION_PROFILING_EVENTS, .name = "HSA_EXTENSION_PROFILING_EVENTS" },
	{ HSA_EXTENSION_AMD_PROFILER, true, 0, "HSA_EXTENSION_AMD_PROFILER" },
	{ HSA_EXTENSION_AMD_LOADER, true, LOADER_MINOR, "HSA_EXTENSION_AMD_LOADER" },
	{ HSA_EXTENSION_AMD_AQLPROFILE, .name = "HSA_EXTENSION_AMD_AQLPROFILE" },
	{ HSA_EXTENSION_AMD_PC_SAMPLING, .name = "HSA_EXTENSION_AMD_PC_SAMPLING" },
};

static const struct extension *find_extension(uint16_t id)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (extensions[i].id == id)
			return &extensions[i];
	return NULL;
}

/* The bit for images is set although we have none: without it, hipMallocPitch fails. */
hsa_status_t answer_extensions(void *value)
{
	return ANSWER(value, uint8_t[128],
		      [HSA_EXTENSION_IMAGES / 8] = 1 << HSA_EXTENSION_IMAGES % 8,
		      [HSA_EXTENSION_AMD_PROFILER / 8] = 1 << HSA_EXTENSION_AMD_PROFILER % 8);
}

struct features system_features(void)
{
	struct features features = { 0 };

	ANNOUNCE(features_asked, &features);
	return features;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(value);
	switch (attribute) {
	case HSA_SYSTEM_INFO_VERSION_MAJOR: /* 1.1, as ROCr says for the same set of functions */
	case HSA_SYSTEM_INFO_VERSION_MINOR:
		return ANSWER(value, uint16_t, 1);
	case HSA_SYSTEM_INFO_TIMESTAMP:
		return ANSWER(value, uint64_t, system_timestamp());
	case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
		return ANSWER(value, uint64_t, NS_PER_SECOND);
	case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT:
		return ANSWER(value, uint64_t, UINT64_MAX);
	case HSA_SYSTEM_INFO_ENDIANNESS:
		return ANSWER(value, uint32_t, HSA_ENDIANNESS_LITTLE);
	case HSA_SYSTEM_INFO_MACHINE_MODEL:
		return ANSWER(value, uint32_t, HSA_MACHINE_MODEL_LARGE);
	case HSA_SYSTEM_INFO_EXTENSIONS:
		return answer_extensions(value);
	case HSA_AMD_SYSTEM_INFO_BUILD_VERSION:
		return ANSWER(value, const char *, "hsalite " HSALITE_VERSION);
	case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
		return ANSWER(value, bool, system_features().has_svm);
	case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
		return ANSWER(value, bool, system_features().has_svm &&is_xnack_on());
	case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED:
		return ANSWER(value, bool, system_features().has_dmabuf);
	case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
		return ANSWER(value, bool, system_features().has_virtual_memory);
	case HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED:
	case HSA_AMD_SYSTEM_INFO_FABRIC_HANDLES_SUPPORTED:
		return ANSWER(value, bool, false);
	case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED:
		return ANSWER(value, bool, is_xnack_on());
	case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR:
		return ANSWER(value, uint16_t, HSA_AMD_INTERFACE_VERSION_MAJOR);
	case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR:
		return ANSWER(value, uint16_t, HSA_AMD_INTERFACE_VERSION_MINOR);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

#define KNOWN_EXTENSION "be the id of an extension"

hsa_status_t hsa_extension_get_name(uint16_t extension, const char **name)
{
	const struct extension *known = find_extension(extension);

	REQUIRE_INIT();
	REQUIRE(known, "extension", KNOWN_EXTENSION);
	REQUIRE_POINTER(name);
	*name = known->name;
	return HSA_STATUS_SUCCESS;
}

/* Gives the newest minor version, if the extension is there. With an agent, only a GPU has any. */
static hsa_status_t ask_extension(const char *caller, uint16_t extension, const hsa_agent_t *agent,
				  uint16_t major, uint16_t *minor, bool *result)
{
	const struct extension *known = find_extension(extension);

	REQUIRE_HANDLE_FOR(caller, !agent || agent_from_handle(*agent), AGENT, "agent");
	REQUIRE_FOR(caller, known, "extension", KNOWN_EXTENSION);
	REQUIRE_FOR(caller, minor, "version_minor", NOT_NULL);
	REQUIRE_FOR(caller, result, "result", NOT_NULL);
	*result = known->is_present && major == 1 && (!agent || gpu_from_handle(*agent));
	if (*result)
		*minor = known->minor;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t ask_version(const char *caller, uint16_t extension, const hsa_agent_t *agent,
				uint16_t major, uint16_t minor, bool *result)
{
	uint16_t newest = 0;

	TRY(ask_extension(caller, extension, agent, major, &newest, result));
	*result = *result && minor <= newest;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_major_extension_supported(uint16_t extension, uint16_t version_major,
						  uint16_t *version_minor, bool *result)
{
	return ask_extension(__func__, extension, NULL, version_major, version_minor, result);
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t version_major,
					    uint16_t version_minor, bool *result)
{
	return ask_version(__func__, extension, NULL, version_major, version_minor, result);
}

hsa_status_t hsa_agent_major_extension_supported(uint16_t extension, hsa_agent_t agent,
						 uint16_t version_major, uint16_t *version_minor,
						 bool *result)
{
	return ask_extension(__func__, extension, &agent, version_major, version_minor, result);
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent,
					   uint16_t version_major, uint16_t version_minor,
					   bool *result)
{
	return ask_version(__func__, extension, &agent, version_major, version_minor, result);
}

static hsa_status_t copy_table(uint16_t extension, uint16_t version_major, size_t table_length,
			       void *table)
{
	if (extension != HSA_EXTENSION_AMD_LOADER || version_major != 1)
		return fail(
			HSA_STATUS_ERROR,
			"there is no table for version %u of extension %#x: hsalite has one, for "
			"version 1 of AMD's loader extension",
			version_major, extension);
	return answer_bytes(table, &loader_extension, min(table_length, sizeof(loader_extension)));
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version_major,
						  size_t table_length, void *table)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(table);
	REQUIRE(table_length > 0, "table_length", NOT_ZERO);
	return copy_table(extension, version_major, table_length, table);
}

hsa_status_t hsa_system_get_extension_table(uint16_t extension, uint16_t version_major,
					    uint16_t version_minor, void *table)
{
	static const size_t lengths[LOADER_MINOR + 1] = {
		sizeof(hsa_ven_amd_loader_1_00_pfn_t),
		sizeof(hsa_ven_amd_loader_1_01_pfn_t),
		sizeof(hsa_ven_amd_loader_1_02_pfn_t),
		sizeof(hsa_ven_amd_loader_1_03_pfn_t),
	};

	REQUIRE_INIT();
	REQUIRE(version_minor <= LOADER_MINOR, "version_minor", "be at most 3");
	REQUIRE_POINTER(table);
	return copy_table(extension, version_major, lengths[version_minor], table);
}
