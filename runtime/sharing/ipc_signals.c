/*
 * Signals that other processes can have. Half of a struct signal is what GPUs see, and the other
 * half holds pointers of one process. So such a signal straddles two pages: the first is the
 * driver's and is shared, and the second is ours alone. Events do not cross processes, so it has
 * none.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/sharing/dmabuf.h"
#include "runtime/sharing/exports.h"
#include "runtime/signal/signal.h"

/* Like a place in a slab, it outlasts its signal, on which a thread may still be waiting. */
struct slot {
	struct range handle;
	struct slot *next, *next_free;
	struct kfd_buffer shared_page, own_page; /* the second has the reservation of both */
};

static struct lock lock = LOCK_INIT(LOCK_SHARED_SIGNALS);
static struct registry handles = REGISTRY_INIT;
static struct slot *slots, *free_slots;

static struct signal *signal_of(const struct slot *slot)
{
	return (struct signal *)((char *)slot->own_page.address - sizeof(amd_signal_t));
}

static char *first_page_of(const struct slot *slot)
{
	return (char *)slot->own_page.address - kfd_page_size();
}

static hsa_status_t fail_in_driver(void)
{
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot make a signal for IPC: %s",
		    kfd_error());
}

static hsa_status_t map_slot(struct slot *slot)
{
	struct kfd_buffer_request request = { any_device(), 2 * kfd_page_size(),
					      .flags = KFD_SHARED_MEMORY };
	struct kfd_buffer *page = &slot->own_page;

	if (kfd_buffer_reserve(page, &request))
		return fail_in_driver();
	page->size = kfd_page_size();
	page->address = (char *)page->address + page->size;
	if (kfd_buffer_back(page, &request) || kfd_buffer_map_on(page, visible_devices()))
		return fail_in_driver();
	TAILQ_INIT(&signal_of(slot)->watchers);
	signal_of(slot)->is_shared = true;
	if (!registry_add(&handles, &slot->handle, signal_of(slot), 1))
		return fail_for_memory("make a signal for IPC");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t slot_take(struct slot **result)
{
	lock_acquire(&lock);
	struct slot *slot = free_slots;

	if (slot)
		free_slots = slot->next_free;
	lock_release(&lock);
	if (!slot) {
		slot = calloc(1, sizeof(*slot));
		if (!slot)
			return fail_for_memory("make a signal for IPC");

		hsa_status_t status = map_slot(slot);

		if (status != HSA_STATUS_SUCCESS) {
			kfd_buffer_destroy(&slot->own_page);
			free(slot);
			return status;
		}
		lock_acquire(&lock);
		slot->next = slots;
		slots = slot;
		lock_release(&lock);
	}
	slot->shared_page =
		(struct kfd_buffer){ .address = first_page_of(slot), .size = kfd_page_size() };
	*result = slot;
	return HSA_STATUS_SUCCESS;
}

/* The shared page is never used again, since other processes may still have it. */
static void slot_give_back(struct slot *slot)
{
	struct kfd_buffer *page = &slot->shared_page;

	kfd_blank_out(first_page_of(slot), kfd_page_size(), PROT_READ | PROT_WRITE);
	/* If the driver keeps it, the slot's next page would clash. hsa_shut_down tries again. */
	if (page->handle && (kfd_buffer_map_on(page, 0) || kfd_memory_destroy(page->handle)))
		return;
	*page = (struct kfd_buffer){ 0 };
	lock_acquire(&lock);
	slot->next_free = free_slots;
	free_slots = slot;
	lock_release(&lock);
}

/* The error is that of giving the slot its shared page. */
static hsa_status_t finish_signal(struct slot *slot, int error, struct signal **signal)
{
	if (error || kfd_buffer_map_on(&slot->shared_page, visible_devices())) {
		hsa_status_t status = fail_in_driver();

		slot_give_back(slot);
		return status;
	}
	*signal = signal_of(slot);
	(*signal)->copy_timer = NULL;
	(*signal)->references = 1;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t shared_signal_create(int64_t value, struct signal **signal)
{
	struct kfd_buffer_request request = { .device = any_device(), .flags = KFD_PINNED_MEMORY };
	struct slot *slot;

	TRY(slot_take(&slot));
	TRY(finish_signal(slot, kfd_buffer_back(&slot->shared_page, &request), signal));
	(*signal)->abi = (amd_signal_t){ .kind = AMD_SIGNAL_KIND_USER, .value = value };
	return HSA_STATUS_SUCCESS;
}

static struct signal *shared_signal_find(hsa_signal_t handle)
{
	const struct slot *slot = registry_find(&handles, handle.handle);

	return slot && signal_of(slot)->references ? signal_of(slot) : NULL;
}

static void shared_signal_destroy(struct signal *signal)
{
	export_withdraw(signal);
	slot_give_back(registry_find(&handles, (uintptr_t)signal));
}

hsa_status_t hsa_amd_ipc_signal_create(hsa_signal_t signal, hsa_amd_ipc_signal_t *handle)
{
	const struct slot *slot = registry_find(&handles, signal.handle);
	struct offer offer = { .size = kfd_page_size(), .is_signal = true };
	bool is_new;

	REQUIRE_HANDLE(signal_from_handle(signal), SIGNAL, "signal");
	REQUIRE(slot, "signal", "have been created with HSA_AMD_SIGNAL_IPC");
	REQUIRE_POINTER(handle);

	/* Importers get dmabufs of their own. This one shows now whether they can. */
	int dmabuf = kfd_dmabuf_export(slot->shared_page.handle);

	if (dmabuf < 0)
		return fail(HSA_STATUS_ERROR, "cannot make an IPC handle of a signal: %s",
			    kfd_error());
	close(dmabuf);
	return export_offer(signal_of(slot), slot->shared_page.handle, &offer, handle, &is_new);
}

static hsa_status_t attach_page(int fd, struct signal **signal)
{
	struct kfd_dmabuf dmabuf;
	struct slot *slot;

	TRY(dmabuf_describe(fd, &dmabuf));
	if (dmabuf.size != kfd_page_size())
		return fail(
			HSA_STATUS_ERROR,
			"cannot attach a signal: its exporter has offered %zu bytes, and not one page",
			dmabuf.size);
	TRY(slot_take(&slot));

	int error = kfd_dmabuf_import(&slot->shared_page, &dmabuf);

	if (!error)
		error = kfd_dmabuf_map_for_cpu(first_page_of(slot), dmabuf.size,
					       PROT_READ | PROT_WRITE, fd, 0);
	return finish_signal(slot, error, signal);
}

hsa_status_t hsa_amd_ipc_signal_attach(const hsa_amd_ipc_signal_t *handle, hsa_signal_t *signal)
{
	struct signal *attached = NULL;
	struct offer offer;
	int dmabuf;

	REQUIRE_INIT();
	REQUIRE_POINTER(handle);
	REQUIRE_POINTER(signal);
	TRY(export_fetch(handle, true, &offer, &dmabuf));

	hsa_status_t status = attach_page(dmabuf, &attached);

	close(dmabuf);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	attached->is_public = true;
	*signal = signal_handle(attached);
	return HSA_STATUS_SUCCESS;
}

static void offer_shared_signals(void)
{
	static const struct shared_signals keeper = { shared_signal_create, shared_signal_find,
						      shared_signal_destroy };

	shared_signals = &keeper;
}

static void destroy_slots(void)
{
	for (struct slot *slot; (slot = slots); free(slot)) {
		slots = slot->next;
		registry_remove(&handles, &slot->handle);
		kfd_buffer_destroy(&slot->shared_page);
		kfd_buffer_destroy(&slot->own_page);
	}
	free_slots = NULL;
}

/* A child has no mapping of the driver's. Like all other signals, these read as 0 there. */
static void blank_slots_in_child(void)
{
	for (const struct slot *slot = slots; slot; slot = slot->next)
		kfd_blank_out(first_page_of(slot), kfd_page_size(), PROT_READ | PROT_WRITE);
}

SUBSCRIBE(.runtime_starting = offer_shared_signals, .memory_stopping = destroy_slots,
	  .forked = blank_slots_in_child)
