/* Finds the agents: which GPUs can be used, which the user wants, and why the rest are left out. */
#include "runtime/agent/agent.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/agent/withheld_cus.h"
#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"

static struct agent *agents; /* the CPUs, then the GPUs */
static size_t cpu_count, gpu_count;
static kfd_device_set visible;
static const struct kfd_device *first_device;
static bool xnack;

/* Linux has room for 64 GPUs (amdgpu.h, MAX_GPU_INSTANCE), and each is left out at most once. */
static struct failure skipped[KFD_MAX_DEVICES];
static size_t skipped_count;

struct gpu_label {
	char text[48];
};

static struct gpu_label describe_gpu(const struct kfd_node *node)
{
	struct gpu_label label;

	snprintf(label.text, sizeof(label.text), "%s, %04x:%02x:%02x.%x",
		 gpu_version_name(node->version).text, node->pci_domain & 0xffff,
		 node->pci_location >> 8 & 0xff, node->pci_location >> 3 & 0x1f,
		 node->pci_location & 7);
	return label;
}

static const struct failure *skip_gpu(const struct kfd_node *node, const char *why)
{
	if (skipped_count < ARRAY_SIZE(skipped))
		skipped_count++;

	struct failure *reason = &skipped[skipped_count - 1];

	failure_set(reason, HSA_STATUS_ERROR_INVALID_AGENT, "skipping the GPU of node %u (%s): %s",
		    node->number, node->read_error ? "unknown model" : describe_gpu(node).text,
		    why);
	reason->facts.cause = HSALITE_CAUSE_SKIPPED_GPU;
	log_step("%s", reason->message);
	return reason;
}

void skipped_gpus_forget(void)
{
	skipped_count = 0;
}

/* The GPUs that ROCR_VISIBLE_DEVICES counts. As in ROCr, an unsupported one takes an index. */
struct candidates {
	const struct kfd_node *nodes[KFD_MAX_DEVICES];
	const struct kfd_device *devices[KFD_MAX_DEVICES]; /* NULL if unsupported */
	const struct failure *reasons[KFD_MAX_DEVICES];
	size_t count;
	/* A GPU that is there to be used, but cannot be: the user should hear of that unasked. */
	const struct failure *unexpected;
};

/*
 * Every GPU is acquired, also one that the mask will hide, and without a pause in between:
 * RUNTIME_ENABLE needs them all awake.
 */
static void acquire_gpus(struct candidates *candidates)
{
	for (size_t i = 0; i < kfd_node_count(); i++) {
		const struct kfd_node *node = kfd_node_at(i);
		const struct kfd_device *device = NULL;

		if (!node->gpu_id && !node->read_error)
			continue;

		int error = kfd_device_acquire(node, &device);
		const struct failure *reason = error ? skip_gpu(node, kfd_error()) : NULL;

		if (error == -EACCES || error == -EBUSY)
			candidates->unexpected = reason;

		if (!error && !first_device)
			first_device = device;
		if ((error && error != -ENOTSUP) || candidates->count == KFD_MAX_DEVICES)
			continue;
		candidates->nodes[candidates->count] = node;
		candidates->devices[candidates->count] = error ? NULL : device;
		candidates->reasons[candidates->count++] = reason;
	}
}

static hsa_status_t fail_without_gpus(void)
{
	if (!skipped_count)
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"the driver lists no GPU\nLook for its reason with `sudo dmesg | grep -i "
			"kfd`: it leaves some cards out if their slot has no PCIe atomics");

	hsa_status_t status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "no GPU can be used");

	for (size_t i = 0; i < skipped_count; i++)
		failure_add(last_failure(), "; %s", skipped[i].message);
	last_failure()->facts.cause = HSALITE_CAUSE_NO_USABLE_GPU;
	return status;
}

static void add_agent(struct agent *agent, const struct kfd_node *node)
{
	agent->node = node;
	lock_init(&agent->lock, LOCK_AGENT);
	pools_create(agent);
}

static hsa_status_t add_cpus(void)
{
	for (size_t i = 0; i < kfd_node_count(); i++) {
		const struct kfd_node *node = kfd_node_at(i);
		struct agent *cpu = &agents[cpu_count];

		if (node->gpu_id || !node->cpu_cores)
			continue;
		snprintf(cpu->label, sizeof(cpu->label), "CPU %zu", cpu_count++);
		add_agent(cpu, node);
	}
	if (!cpu_count)
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"the driver lists no CPU node apart from the GPU, which is how old kernels "
			"describe an APU\nUse Linux 6.6 or newer");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_gpu(const struct kfd_device *device)
{
	struct agent *gpu = &agents[cpu_count + gpu_count];
	const struct kfd_node *node = device->node;

	gpu->index = gpu_count++;
	snprintf(gpu->label, sizeof(gpu->label), "GPU %u (%s)", (unsigned)gpu->index,
		 describe_gpu(node).text);
	gpu->device = device;
	gpu->target = target_of_gpu(settings_processor(device), node->capability & KFD_HAS_SRAMECC,
				    xnack);
	visible |= device->bit;
	add_agent(gpu, node);

	if (kfd_read_host_link(node, &gpu->host_link))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", kfd_error());
	gpu->nearest_cpu = &agents[0];
	for (size_t i = 0; i < cpu_count; i++)
		if (agents[i].node->number == gpu->host_link.to)
			gpu->nearest_cpu = &agents[i];
	log_step("%s runs %s code: %u CUs, %" PRIu64
		 " MiB of VRAM, a %s BAR, %s PCIe atomics, firmware %u",
		 gpu->label, target_name(&gpu->target).text, node->cus, node->memory_size >> 20,
		 node->has_large_bar ? "large" : "small", has_host_atomics(gpu) ? "with" : "no",
		 node->firmware);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_gpus(struct candidates *candidates)
{
	size_t chosen[KFD_MAX_DEVICES];
	struct escaped why_not;
	size_t count = settings_choose_gpus(candidates->nodes, candidates->count, chosen, &why_not);

	for (size_t i = 0; i < count; i++) {
		if (candidates->devices[chosen[i]])
			TRY(add_gpu(candidates->devices[chosen[i]]));
		else
			log_failure(HSALITE_LEVEL_WARNING, candidates->reasons[chosen[i]]);
	}
	for (size_t i = 0; i < candidates->count; i++) {
		char why[2 * sizeof(why_not)];

		if (!candidates->devices[i] || visible & candidates->devices[i]->bit)
			continue;
		snprintf(why, sizeof(why),
			 "ROCR_VISIBLE_DEVICES %s\nMake it select index %zu, or unset the variable",
			 why_not.text, i);
		skip_gpu(candidates->nodes[i], why);
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t agents_create(void)
{
	struct candidates candidates = { 0 };

	agents = calloc(kfd_node_count(), sizeof(*agents));
	if (!agents)
		return fail_for_memory("start");

	acquire_gpus(&candidates);
	if (!first_device)
		return fail_without_gpus();
	if (candidates.unexpected)
		log_failure(HSALITE_LEVEL_WARNING, candidates.unexpected);
	xnack = kfd_choose_xnack(settings.xnack);
	if (settings.xnack >= 0 && settings.xnack != xnack && FIRST_TIME())
		log_warning(
			"ignoring HSA_XNACK=%d: the driver cannot switch every GPU to that mode",
			settings.xnack);
	TRY(add_cpus());
	settings_check_overrides();
	TRY(add_gpus(&candidates));
	return withheld_cus_read();
}

void agents_destroy(void)
{
	for (size_t i = 0; i < agent_count(); i++) {
		kfd_buffer_destroy(&agents[i].trap_handler);
		kfd_buffer_destroy(&agents[i].flush_registers);
		free(agents[i].caches);
		free(agents[i].links);
	}
	free(agents);
	agents = NULL;
	cpu_count = gpu_count = 0;
	visible = 0;
	first_device = NULL;
}

size_t agent_count(void)
{
	return cpu_count + gpu_count;
}

struct agent *agent_at(size_t index)
{
	return &agents[index];
}

struct agent *gpu_at(size_t index)
{
	return index < gpu_count ? &agents[cpu_count + index] : NULL;
}

struct agent *agent_from_handle(hsa_agent_t handle)
{
	uint64_t offset = handle.handle - (uintptr_t)agents;

	if (offset % sizeof(*agents) || offset / sizeof(*agents) >= agent_count())
		return NULL;
	return (struct agent *)handle.handle;
}

struct agent *gpu_from_handle(hsa_agent_t handle)
{
	struct agent *agent = agent_from_handle(handle);

	return agent && agent->device ? agent : NULL;
}

struct agent *gpu_of_driver_id(uint32_t gpu_id)
{
	for (size_t i = 0; i < gpu_count; i++)
		if (gpu_at(i)->node->gpu_id == gpu_id)
			return gpu_at(i);
	return NULL;
}

hsa_status_t agent_find_link(struct agent *from, const struct agent *to,
			     const struct kfd_link **link)
{
	lock_acquire(&from->lock);
	int error = from->links ? 0 : kfd_read_links(from->node, &from->links, &from->link_count);

	if (error) {
		free(from->links);
		from->links = NULL;
	}
	lock_release(&from->lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", kfd_error());

	*link = NULL;
	for (size_t i = 0; i < from->link_count && !*link; i++)
		if (from->links[i].to == to->node->number)
			*link = &from->links[i];
	return HSA_STATUS_SUCCESS;
}

kfd_device_set visible_devices(void)
{
	return visible;
}

const struct kfd_device *any_device(void)
{
	return gpu_count ? gpu_at(0)->device : first_device;
}

bool is_xnack_on(void)
{
	return xnack;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data), void *data)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(callback);
	for (size_t i = 0; i < agent_count(); i++)
		TRY(callback(agent_handle(&agents[i]), data));
	return HSA_STATUS_SUCCESS;
}

const char *hsalite_skipped_gpu(uint32_t index)
{
	return runtime_is_open() && index < skipped_count ? skipped[index].message : NULL;
}

hsa_status_t hsalite_skipped_gpu_failure(uint32_t index, hsalite_failure *failure)
{
	if (index >= skipped_count)
		return fail(HSA_STATUS_ERROR_INVALID_INDEX,
			    "there is no skipped GPU of index %u: hsa_init left out %zu", index,
			    skipped_count);
	return answer_failure(__func__, failure, &skipped[index]);
}
