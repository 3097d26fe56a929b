/* Makes signals, out of slabs that are mapped on every GPU, so that most take no ioctl. */
#include "runtime/signal/signal.h"

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/base/settings.h"
#include "runtime/signal/wake_event.h"

/* Each slab is twice as large as the last, so a few hold any number and a search is short. */
#define FIRST_SLAB_SIZE ((size_t)16 << 10)
#define MAX_SLABS 24

const struct shared_signals *shared_signals;

static struct lock lock = LOCK_INIT(LOCK_SIGNAL_SLABS);
static struct kfd_buffer slabs[MAX_SLABS];
static atomic_size_t slab_count; /* its store releases the new slab to signal_from_handle() */
static struct signal *unused, *unused_end; /* the rest of the newest slab */
static struct signal *freed;

static hsa_status_t add_slab(void)
{
	struct kfd_buffer_request request = {
		.device = any_device(),
		.size = FIRST_SLAB_SIZE << slab_count,
		.flags = KFD_SHARED_MEMORY,
		.map_on = visible_devices(),
	};

	if (slab_count == MAX_SLABS)
		return fail_for_memory("create a signal");

	struct kfd_buffer *slab = &slabs[slab_count];

	if (kfd_buffer_create(slab, &request))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot create a signal: %s",
			    kfd_error());
	unused = slab->address;
	unused_end = unused + slab->size / sizeof(*unused);
	slab_count++;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t take_slot(struct signal **slot)
{
	if (freed) {
		*slot = freed;
		freed = freed->next_free;
		return HSA_STATUS_SUCCESS;
	}
	if (unused == unused_end)
		TRY(add_slab());
	*slot = unused++;
	TAILQ_INIT(&(*slot)->watchers);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t attach_mailbox(struct signal *signal, enum signal_use use)
{
	const struct kfd_event *event = wait_service_event();

	if (use == SIGNAL_FOR_POLLING || !settings.use_interrupts)
		return HSA_STATUS_SUCCESS;
	if (use != SIGNAL_FOR_SERVICE) {
		TRY(wake_event_take(&signal->event));
		event = &signal->event->driver;
	}
	signal->abi.event_mailbox_ptr = (uintptr_t)event->mailbox;
	signal->abi.event_id = event->id;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t signal_create(int64_t value, enum signal_use use, struct signal **result)
{
	struct signal *signal = NULL;

	lock_acquire(&lock);
	hsa_status_t status = take_slot(&signal);

	lock_release(&lock);
	if (status != HSA_STATUS_SUCCESS)
		return status;

	signal->abi = (amd_signal_t){ .kind = AMD_SIGNAL_KIND_USER, .value = value };
	signal->event = NULL;
	atomic_init(&signal->copy_timer, NULL);
	atomic_init(&signal->references, 1);

	/* The mailbox is fixed now: attaching one at the first wait would race with the GPU. */
	status = attach_mailbox(signal, use);
	if (status == HSA_STATUS_SUCCESS)
		*result = signal;
	else
		signal_release(signal);
	return status;
}

void signal_retain(struct signal *signal)
{
	signal->references++;
}

void signal_release(struct signal *signal)
{
	if (!signal || --signal->references > 0)
		return;
	if (signal->is_shared) {
		shared_signals->destroy(signal);
		return;
	}
	if (signal->event)
		wake_event_give_back(signal->event);
	lock_acquire(&lock);
	signal->next_free = freed;
	freed = signal;
	lock_release(&lock);
}

struct signal *signal_from_handle(hsa_signal_t handle)
{
	struct signal *signal = (struct signal *)handle.handle;

	if (!runtime_is_open())
		return NULL;
	for (size_t i = slab_count; i--;) {
		uint64_t offset = handle.handle - (uintptr_t)slabs[i].address;

		if (offset < slabs[i].size)
			return offset % sizeof(*signal) == 0 && signal->references ? signal : NULL;
	}
	return shared_signals ? shared_signals->find(handle) : NULL;
}

void signals_destroy_all(void)
{
	while (slab_count)
		kfd_buffer_destroy(&slabs[--slab_count]);
	unused = unused_end = freed = NULL;
}

static bool has_repeats(const hsa_agent_t *agents, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t j = 0; j < i; j++)
			if (agents[i].handle == agents[j].handle)
				return true;
	return false;
}

/* As in ROCr, these get no event. They raise no interrupt, and a plain store may change them. */
static bool is_polled(uint32_t num_consumers, const hsa_agent_t *consumers, uint64_t attributes)
{
	bool is_for_gpus = num_consumers > 0;

	for (uint32_t i = 0; i < num_consumers; i++)
		is_for_gpus &= gpu_from_handle(consumers[i]) != NULL;
	return is_for_gpus || attributes & (HSA_AMD_SIGNAL_AMD_GPU_ONLY | HSA_AMD_SIGNAL_IPC);
}

static hsa_status_t create_for_program(const char *caller, hsa_signal_value_t initial_value,
				       uint32_t num_consumers, const hsa_agent_t *consumers,
				       uint64_t attributes, hsa_signal_t *handle)
{
	struct signal *signal;

	REQUIRE_INIT_FOR(caller);
	REQUIRE_FOR(caller, handle, "signal", NOT_NULL);
	REQUIRE_FOR(caller, consumers || num_consumers == 0, "consumers",
		    "not be NULL if there are any");
	REQUIRE_FOR(caller, !has_repeats(consumers, num_consumers), "consumers",
		    "list each agent once");
	if (attributes & HSA_AMD_SIGNAL_IPC && shared_signals)
		TRY(shared_signals->create(initial_value, &signal));
	else
		TRY(signal_create(initial_value,
				  is_polled(num_consumers, consumers, attributes)
					  ? SIGNAL_FOR_POLLING
					  : SIGNAL_FOR_SLEEPERS,
				  &signal));
	atomic_store_explicit(&signal->is_public, true, memory_order_relaxed);
	*handle = signal_handle(signal);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
				   const hsa_agent_t *consumers, uint64_t attributes,
				   hsa_signal_t *signal)
{
	return create_for_program(__func__, initial_value, num_consumers, consumers, attributes,
				  signal);
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
			       const hsa_agent_t *consumers, hsa_signal_t *signal)
{
	return create_for_program(__func__, initial_value, num_consumers, consumers, 0, signal);
}

/* A handler or a copy that still needs the signal keeps it alive. */
hsa_status_t hsa_signal_destroy(hsa_signal_t handle)
{
	struct signal *signal = signal_from_handle(handle);

	REQUIRE_INIT();
	REQUIRE(handle.handle != 0, "signal", NOT_ZERO);
	REQUIRE_HANDLE(signal && atomic_exchange(&signal->is_public, false), SIGNAL, "signal");
	signal_release(signal);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t handle,
					  volatile hsa_signal_value_t **value_ptr)
{
	struct signal *signal = signal_from_handle(handle);

	REQUIRE_HANDLE(signal, SIGNAL, "signal");
	REQUIRE_POINTER(value_ptr);
	/* A store through the pointer wakes nobody. */
	REQUIRE(!signal->event, "signal",
		"have been created with HSA_AMD_SIGNAL_AMD_GPU_ONLY, or with only GPUs as consumers");
	*value_ptr = &signal->abi.value;
	return HSA_STATUS_SUCCESS;
}
