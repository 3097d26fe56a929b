/* Answers questions about agents. Like ROCr, a CPU answers most GPU questions too, with 0. */
#include <hsa/hsa_ext_image.h>
#include <inttypes.h>
#include <stdio.h>

#include "runtime/agent/agent.h"
#include "runtime/agent/isa.h"
#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/memory/blocks.h"
#include "runtime/queue/cooperative.h"
#include "runtime/system/system.h"

#define NAME_SIZE 64
#define MAX_QUEUES 128
#define USUAL_CACHE_LINE 64
/* The most work-groups in each dimension of a grid, as ROCr gives them (amd_gpu_agent.cpp). */
#define MAX_GROUPS_X ((uint64_t)INT32_MAX)
#define MAX_GROUPS_YZ UINT16_MAX

hsa_status_t agent_read_product(struct agent *agent)
{
	int error = 0;

	lock_acquire(&agent->lock);
	if (!agent->has_product && agent->device)
		error = kfd_read_gpu_product(agent->node, &agent->product);
	else if (!agent->has_product)
		error = kfd_read_cpu_product(&agent->product);
	agent->has_product = !error;
	lock_release(&agent->lock);
	if (error)
		return fail(HSA_STATUS_ERROR, "cannot identify %s: %s", agent->label, kfd_error());
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t answer_name(void *value, const char *name)
{
	char padded[NAME_SIZE] = { 0 };

	snprintf(padded, sizeof(padded), "%s", name);
	return answer_bytes(value, padded, sizeof(padded));
}

/* The caller's buffer may be no longer than the text. */
static hsa_status_t answer_uuid(const struct agent *agent, void *value)
{
	char uuid[24];

	if (agent->node->unique_id)
		snprintf(uuid, sizeof(uuid), "GPU-%016" PRIx64, agent->node->unique_id);
	else
		snprintf(uuid, sizeof(uuid), "%s-XX", agent->device ? "GPU" : "CPU");
	return answer_bytes(value, uuid, strlen(uuid) + 1);
}

static hsa_status_t answer_from_product(struct agent *agent, unsigned attribute, void *value)
{
	const struct kfd_product *product = &agent->product;

	TRY(agent_read_product(agent));
	switch (attribute) {
	case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
		return ANSWER(value, uint64_t, agent->device ? product->clock_hz : NS_PER_SECOND);
	case HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID:
		return ANSWER(value, uint32_t, product->family_id);
	case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
		return ANSWER(value, uint64_t,
			      (uint64_t)product->is_integrated
				      << HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU);
	default:
		return answer_name(value, product->name);
	}
}

static hsa_status_t answer_from_caches(struct agent *agent, unsigned attribute, void *value)
{
	uint32_t sizes[4] = { 0 }, line_size = USUAL_CACHE_LINE;

	TRY(agent_read_caches(agent));
	/* Backwards, so that the first cache of each level has the last word. */
	for (size_t i = agent->cache_count; i--;) {
		const struct kfd_cache *cache = &agent->caches[i];

		if (cache->level - 1 < ARRAY_SIZE(sizes))
			sizes[cache->level - 1] = cache->size_kib * 1024;
		if (cache->level == 2 && cache->line_size)
			line_size = cache->line_size;
	}
	if (attribute == HSA_AGENT_INFO_CACHE_SIZE)
		return answer_bytes(value, sizes, sizeof(sizes));
	return ANSWER(value, uint32_t, line_size);
}

/*
 * A program that writes VRAM through a large BAR stores to these registers to push its writes
 * ahead of a doorbell. A GPU without them, such as a virtual function, answers with two NULLs.
 */
static hsa_status_t answer_flush_registers(struct agent *agent, void *value)
{
	lock_acquire(&agent->lock);
	if (agent->device && !agent->flush_registers.address)
		kfd_buffer_create_on(&agent->flush_registers, agent->device, kfd_page_size(),
				     KFD_ALLOC_REGISTERS | KFD_ALLOC_COHERENT);

	uint32_t *registers = agent->flush_registers.address;

	lock_release(&agent->lock);
	return ANSWER(value, hsa_amd_hdp_flush_t, registers, registers ? registers + 1 : NULL);
}

static hsa_status_t answer_free_memory(const struct agent *gpu, void *value)
{
	uint64_t bytes;

	if (kfd_available_memory(gpu->device, &bytes))
		return fail(HSA_STATUS_ERROR, "cannot measure the free memory of %s: %s",
			    gpu->label, kfd_error());
	return ANSWER(value, uint64_t, bytes);
}

static hsa_status_t answer_clocks(const struct agent *gpu, void *value)
{
	struct kfd_clocks now;

	if (kfd_read_clocks(gpu->device, &now))
		return fail(HSA_STATUS_ERROR, "cannot read the clock of %s: %s", gpu->label,
			    kfd_error());
	return ANSWER(value, hsa_amd_clock_counters_t, now.gpu_ticks, now.raw_ns, now.host_ns,
		      NS_PER_SECOND);
}

static hsa_status_t answer_of_gpu_only(const struct agent *agent, unsigned attribute, void *value)
{
	const struct kfd_node *node = agent->node;

	switch (agent->device ? attribute : UINT32_MAX) {
	case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
		return ANSWER(value, uint32_t, node->memory_width);
	case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
		return ANSWER(value, uint32_t, node->memory_clock_mhz);
	case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
		blocks_trim();
		return answer_free_memory(agent, value);
	case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
		return ANSWER(value, bool, has_cooperative_queue(agent));
	case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
		return ANSWER(value, uint32_t, cooperative_cus(agent));
	case HSA_AMD_AGENT_INFO_CLOCK_COUNTERS:
		return answer_clocks(agent, value);
	case HSA_AMD_AGENT_INFO_KERNEL_WG_MAX_DIM:
	case HSA_AMD_AGENT_INFO_KERNEL_CLUSTER_MAX_DIM:
		return ANSWER(value, hsa_amd_dim3_t, MAX_GROUPS_X, MAX_GROUPS_YZ, MAX_GROUPS_YZ);
	case HSA_AMD_AGENT_INFO_KERNEL_WG_MAX_SIZE:
	case HSA_AMD_AGENT_INFO_KERNEL_CLUSTER_MAX_SIZE:
		return ANSWER(value, uint64_t, MAX_GROUPS_X *MAX_GROUPS_YZ *MAX_GROUPS_YZ);
	case HSA_AMD_AGENT_INFO_CLUSTER_MAX_DIM:
		return ANSWER(value, hsa_amd_dim3_t, 1, 1, 1);
	case HSA_AMD_AGENT_INFO_CLUSTER_MAX_SIZE:
		return ANSWER(value, uint64_t, 1);
	default:
		if (!agent->device && attribute >= HSA_AMD_AGENT_INFO_CHIP_ID &&
		    attribute <= HSA_AMD_AGENT_INFO_HOST_ALLOC_DMABUF_SUPPORTED)
			return refuse_attribute_of_others("hsa_agent_get_info", attribute);
		return refuse_attribute("hsa_agent_get_info", attribute);
	}
}

/* We have no images, and say so with limits of 0. HIP needs an answer all the same. */
static hsa_status_t answer_of_images(const struct agent *agent, unsigned attribute, void *value)
{
	switch (attribute) {
	case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS ... HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
	case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS ... HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS:
		return ANSWER(value, uint32_t, 0);
	case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS ... HSA_EXT_AGENT_INFO_IMAGE_2DADEPTH_MAX_ELEMENTS:
		return ANSWER(value, uint32_t[2], 0);
	case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS:
		return ANSWER(value, uint32_t[3], 0);
	default:
		return answer_of_gpu_only(agent, attribute, value);
	}
}

static hsa_status_t answer_of_amd(struct agent *agent, unsigned attribute, void *value)
{
	const struct kfd_node *node = agent->node;
	bool is_gpu = agent->device;

	switch (attribute) {
	case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
	case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
	case HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID:
	case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
		return answer_from_product(agent, attribute, value);
	case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
		return answer_from_caches(agent, attribute, value);
	case HSA_AMD_AGENT_INFO_UUID:
		return answer_uuid(agent, value);
	case HSA_AMD_AGENT_INFO_CHIP_ID:
		return ANSWER(value, uint32_t, node->device_id);
	case HSA_AMD_AGENT_INFO_ASIC_REVISION:
		return ANSWER(value, uint32_t, KFD_ASIC_REVISION(node->capability));
	case HSA_AMD_AGENT_INFO_DOMAIN:
		return ANSWER(value, uint32_t, node->pci_domain);
	case HSA_AMD_AGENT_INFO_BDFID:
		return ANSWER(value, uint32_t, node->pci_location);
	case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
		return ANSWER(value, uint32_t, node->number);
	case HSA_AMD_AGENT_INFO_DRIVER_UID:
		return ANSWER(value, uint32_t, node->gpu_id);
	case HSA_AMD_AGENT_INFO_NEAREST_CPU:
		return ANSWER(value, uint64_t, agent_handle(agent->nearest_cpu).handle);
	case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
		return ANSWER(value, uint32_t, node->clock_mhz);
	case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
		return ANSWER(value, uint32_t, is_gpu ? node->cus : node->cpu_cores);
	case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
		return ANSWER(value, uint32_t, node->waves_per_cu);
	case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
		return ANSWER(value, uint32_t, node->simds_per_cu);
	case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
		return ANSWER(value, uint32_t, node->engines);
	case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
		return ANSWER(value, uint32_t, node->arrays_per_engine);
	case HSA_AMD_AGENT_INFO_NUM_XCC:
		return ANSWER(value, uint32_t, node->xccs);
	case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG:
		return ANSWER(value, uint32_t, node->sdma_engines);
	case HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG:
		return ANSWER(value, uint32_t, node->sdma_xgmi_engines);
	case HSA_AMD_AGENT_INFO_UCODE_VERSION:
		return ANSWER(value, uint32_t, node->firmware);
	case HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION:
		return ANSWER(value, uint32_t, node->sdma_firmware);
	case HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS:
		return ANSWER(value, uint32_t, KFD_WATCH_POINTS(node->capability));
	case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
		return ANSWER(value, bool,
			      !is_gpu || node->capability & KFD_HAS_COHERENT_HOST_ACCESS);
	case HSA_AMD_AGENT_INFO_IOMMU_SUPPORT:
		return ANSWER(value, uint32_t, is_gpu && node->capability & KFD_CAN_USE_IOMMU_V2);
	case HSA_AMD_AGENT_INFO_HDP_FLUSH:
		return answer_flush_registers(agent, value);
	case HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX:
		return ANSWER(value, uint64_t, is_gpu ? scratch_largest(agent) : 0);
	case HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT:
		return ANSWER(value, uint64_t, is_gpu ? scratch_largest_kept(agent) : 0);
	case HSA_AMD_AGENT_INFO_HOST_ALLOC_DMABUF_SUPPORTED:
		return ANSWER(value, bool, system_features().has_virtual_memory &&gpu_at(0));
	case HSA_AMD_AGENT_INFO_PM4_EMULATION:
	case HSA_AMD_AGENT_INFO_HAS_EXPERT_SCHED_MODE:
		return ANSWER(value, bool, false);
	case HSA_AMD_AGENT_INFO_MAX_DATA_PREFETCH_REGIONS:
		return ANSWER(value, uint32_t, 0);
	case HSA_AMD_AGENT_INFO_AQL_EXTENSIONS:
	case HSA_AMD_AGENT_INFO_LUID:
		return ANSWER(value, uint64_t, 0);
	case HSA_AMD_AGENT_INFO_CUID:
		return ANSWER(value, uint8_t[16], 0);
	default:
		return answer_of_images(agent, attribute, value);
	}
}

hsa_status_t hsa_agent_get_info(hsa_agent_t handle, hsa_agent_info_t attribute, void *value)
{
	struct agent *agent = agent_from_handle(handle);

	REQUIRE_HANDLE(agent, AGENT, "agent");
	REQUIRE_POINTER(value);

	bool is_gpu = agent->device;
	uint16_t group_size = is_gpu ? MAX_GROUP_SIZE : 0;
	uint32_t grid_size = is_gpu ? UINT32_MAX : 0;

	switch (attribute) {
	case HSA_AGENT_INFO_NAME:
		return is_gpu ? answer_name(value, agent->target.processor->name)
			      : answer_from_product(agent, attribute, value);
	case HSA_AGENT_INFO_VENDOR_NAME:
		return answer_name(value, is_gpu ? "AMD" : "CPU");
	case HSA_AGENT_INFO_DEVICE:
		return ANSWER(value, uint32_t, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
	case HSA_AGENT_INFO_FEATURE:
		return ANSWER(value, uint32_t, is_gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
	case HSA_AGENT_INFO_PROFILE:
		return ANSWER(value, uint32_t, is_gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
	case HSA_AGENT_INFO_MACHINE_MODEL:
		return ANSWER(value, uint32_t, HSA_MACHINE_MODEL_LARGE);
	case HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
	case HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES:
		return ANSWER(value, uint32_t, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
	case HSA_AGENT_INFO_FAST_F16_OPERATION:
		return ANSWER(value, bool, is_gpu);
	case HSA_AGENT_INFO_WAVEFRONT_SIZE:
		return ANSWER(value, uint32_t, agent->node->wavefront_size);
	case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
		return ANSWER(value, uint16_t[3], group_size, group_size, group_size);
	case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
		return ANSWER(value, uint32_t, group_size);
	case HSA_AGENT_INFO_GRID_MAX_DIM:
		return ANSWER(value, hsa_dim3_t, grid_size, grid_size, grid_size);
	case HSA_AGENT_INFO_GRID_MAX_SIZE:
		return ANSWER(value, uint32_t, grid_size);
	case HSA_AGENT_INFO_FBARRIER_MAX_SIZE:
		return ANSWER(value, uint32_t, is_gpu ? MAX_FBARRIERS : 0);
	case HSA_AGENT_INFO_QUEUES_MAX:
		return ANSWER(value, uint32_t, is_gpu ? MAX_QUEUES : 0);
	case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
		return ANSWER(value, uint32_t,
			      is_gpu ? kfd_page_size() / sizeof(union aql_packet) : 0);
	case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
		return ANSWER(value, uint32_t, is_gpu ? QUEUE_MAX_PACKETS : 0);
	case HSA_AGENT_INFO_QUEUE_TYPE:
		return ANSWER(value, uint32_t, HSA_QUEUE_TYPE_MULTI);
	case HSA_AGENT_INFO_NODE:
		return ANSWER(value, uint32_t, agent->node->number);
	case HSA_AGENT_INFO_CACHE_SIZE:
		return answer_from_caches(agent, attribute, value);
	case HSA_AGENT_INFO_ISA:
		return is_gpu ? isa_of_target(&agent->target, value) : ANSWER(value, uint64_t, 0);
	case HSA_AGENT_INFO_EXTENSIONS:
		return is_gpu ? answer_extensions(value) : ANSWER(value, uint8_t[128], 0);
	case HSA_AGENT_INFO_VERSION_MAJOR:
		return hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, value);
	case HSA_AGENT_INFO_VERSION_MINOR:
		return hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MINOR, value);
	default:
		return answer_of_amd(agent, attribute, value);
	}
}

hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t agent, hsa_profile_t profile,
					      uint16_t *mask)
{
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	REQUIRE_POINTER(mask);
	REQUIRE(profile <= HSA_PROFILE_FULL, "profile", "be one of the two profiles");
	return ANSWER(mask, uint16_t, 0);
}

/* On gfx9 and later, coherence is a property of each allocation, so there is nothing to switch. */
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t type)
{
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT, "agent");
	REQUIRE(type <= HSA_AMD_COHERENCY_TYPE_NONCOHERENT, "type",
		"be one of the two coherency types");
	gpu->claims_coherence = type == HSA_AMD_COHERENCY_TYPE_COHERENT;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t agent, hsa_amd_coherency_type_t *type)
{
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT, "agent");
	REQUIRE_POINTER(type);
	*type = gpu->claims_coherence ? HSA_AMD_COHERENCY_TYPE_COHERENT
				      : HSA_AMD_COHERENCY_TYPE_NONCOHERENT;
	return HSA_STATUS_SUCCESS;
}
