/* Tells the user who has tuned AMD's runtime which of those variables do nothing here. */
#include "runtime/base/ignored_variables.h"

#include "runtime/base/api.h"
#include "runtime/base/environment.h"
#include "runtime/base/log.h"
#include "runtime/base/name_list.h"

/* How hsalite behaves anyway. A switch that asks for just that is not worth a warning. */
enum behaviour {
	AS_IF_OFF,
	AS_IF_ON,
	AS_NEITHER,
};

static const struct ignored_variable {
	const char *name;
	enum behaviour behaviour;
} variables[] = {
	/* ROCr, core/util/flag.h and core/runtime/runtime.cpp, without those for Windows. */
	{ "HSA_ALLOCATE_QUEUE_DEV_MEM", AS_IF_OFF },
	{ "HSA_ASYNCEVENTS_THREAD_PRIORITY", AS_NEITHER },
	{ "HSA_CHECK_FLAT_SCRATCH", AS_IF_OFF },
	{ "HSA_COOP_CU_COUNT", AS_IF_OFF },
	{ "HSA_COREDUMP_SHOW_PROGRESS", AS_IF_OFF },
	{ "HSA_COUNTED_QUEUE_SIZE", AS_NEITHER },
	{ "HSA_CO_DMACOPY_SIZE", AS_NEITHER },
	{ "HSA_DISABLE_GFX12_STRICT", AS_IF_ON },
	{ "HSA_DISABLE_IMAGE", AS_IF_ON },
	{ "HSA_DISABLE_PC_SAMPLING", AS_IF_ON },
	{ "HSA_DISCOVER_COPY_AGENTS", AS_IF_OFF },
	{ "HSA_DTIF_SKIP_INV_CODE_CACHE", AS_IF_OFF },
	{ "HSA_ENABLE_DEBUG", AS_IF_OFF },
	{ "HSA_ENABLE_DTIF", AS_IF_OFF },
	{ "HSA_ENABLE_DTIF_FAST_COPY", AS_IF_OFF },
	{ "HSA_ENABLE_DXG_DETECTION", AS_IF_OFF },
	{ "HSA_ENABLE_IPC_MODE_LEGACY", AS_IF_OFF },
	{ "HSA_ENABLE_MWAITX", AS_IF_OFF },
	{ "HSA_ENABLE_PEER_SDMA", AS_NEITHER },
	{ "HSA_ENABLE_QUEUE_FAULT_MESSAGE", AS_IF_ON },
	{ "HSA_ENABLE_SCRATCH_ALT", AS_IF_OFF },
	{ "HSA_ENABLE_SCRATCH_ASYNC_RECLAIM", AS_IF_OFF },
	{ "HSA_ENABLE_SDMA_COPY_SIZE_OVERRIDE", AS_NEITHER },
	{ "HSA_ENABLE_SDMA_GANG", AS_IF_OFF },
	{ "HSA_ENABLE_SDMA_HDP_FLUSH", AS_NEITHER },
	{ "HSA_ENABLE_SDMA_RECOMMENDED_ENG", AS_NEITHER },
	{ "HSA_ENABLE_SRAMECC", AS_NEITHER },
	{ "HSA_ENABLE_VM_FAULT_MESSAGE", AS_IF_ON },
	{ "HSA_FORCE_SDMA_SIZE", AS_NEITHER },
	{ "HSA_HOTSWAP_ENABLE", AS_IF_OFF },
	{ "HSA_IGNORE_SRAMECC_MISREPORT", AS_NEITHER },
	{ "HSA_IMAGE_ENABLE_3D_SWIZZLE_DEBUG", AS_IF_OFF },
	{ "HSA_IMAGE_PRINT_SRD", AS_IF_OFF },
	{ "HSA_LOADER_ENABLE_MMAP_URI", AS_NEITHER },
	{ "HSA_MAX_QUEUES", AS_NEITHER },
	{ "HSA_OVERRIDE_CPU_AFFINITY_DEBUG", AS_IF_OFF },
	{ "HSA_PCS_MAX_DEVICE_BUFFER_SIZE", AS_NEITHER },
	{ "HSA_REV_COPY_DIR", AS_IF_OFF },
	{ "HSA_RUNNING_UNDER_VALGRIND", AS_IF_OFF },
	{ "HSA_SCRATCH_MEM", AS_NEITHER },
	{ "HSA_SCRATCH_SINGLE_LIMIT_ASYNC", AS_NEITHER },
	{ "HSA_SDMA_LINEAR_B2B", AS_NEITHER },
	{ "HSA_SDMA_MULTICAST", AS_IF_OFF },
	{ "HSA_SDMA_WAIT_IDLE", AS_IF_OFF },
	{ "HSA_SIGBUS_DELAY_MS", AS_NEITHER },
	{ "HSA_SIGNAL_WAIT_ABORT_TIMEOUT", AS_IF_OFF },
	{ "HSA_SVM_PROFILE", AS_NEITHER },
	{ "HSA_TOOLS_DISABLE_REGISTER", AS_IF_ON },
	{ "HSA_TOOLS_LIB", AS_NEITHER },
	{ "HSA_TOOLS_REPORT_LOAD_FAILURE", AS_IF_OFF },
	{ "HSA_TOOLS_REPORT_REGISTER_FAILURE", AS_IF_OFF },
	{ "HSA_TOOLS_ROCPROFILER_V1_TOOLS", AS_IF_OFF },
	{ "HSA_WAIT_ANY_DEBUG", AS_IF_OFF },
	/* ROCr, loader/ and libamdhsacode/. */
	{ "LOADER_ENABLE_LOGGING", AS_IF_OFF },
	{ "LOADER_OPTIONS_APPEND", AS_NEITHER },
	{ "LOADER_USE_DYNSYM", AS_IF_ON },
	/* libhsakmt: openclose.c, fmm.c and hsakmtmodel.c. */
	{ "HSAKMT_DEBUG_LEVEL", AS_NEITHER },
	{ "HSA_CHECK_USERPTR", AS_IF_OFF },
	{ "HSA_DISABLE_CACHE", AS_IF_OFF },
	{ "HSA_HIGH_PRECISION_MODE", AS_IF_OFF },
	{ "HSA_MAX_VA_ALIGN", AS_NEITHER },
	{ "HSA_MODEL_LIB", AS_NEITHER },
	{ "HSA_MODEL_TOPOLOGY", AS_NEITHER },
	{ "HSA_RESERVE_SVM", AS_IF_OFF },
	{ "HSA_SVM_GUARD_PAGES", AS_NEITHER },
	{ "HSA_USERPTR_FOR_PAGED_MEM", AS_NEITHER },
	{ "HSA_USE_UDMABUF", AS_IF_OFF },
	{ "HSA_ZFB", AS_IF_OFF },
};

static bool asks_for_a_change(const struct ignored_variable *variable)
{
	struct value value = read_variable(variable->name);

	return value.text[0] && parse_switch(value.text) != (int)variable->behaviour;
}

void warn_of_ignored_variables(void)
{
	struct name_list names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (asks_for_a_change(&variables[i]))
			name_list_add(&names, variables[i].name, strlen(variables[i].name));
	if (!names.count || !FIRST_TIME())
		return;

	const char *them = names.count == 1 ? "it" : "them";

	log_warning("ignoring %s: only AMD's runtime reads %s\nUnset %s, or use that runtime",
		    names.text, them, them);
}
