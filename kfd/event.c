/* The event page, and creating, setting and waiting for events. */
#include "kfd/event.h"

#include "kfd/memory.h"

/* The driver takes one page per process and never gives it back. */
static struct kfd_buffer page;
static bool is_page_registered;

int kfd_event_page_map(void)
{
	struct kfd_buffer_request request = {
		.device = kfd_first_device(kfd_all_devices()),
		.size = KFD_EVENT_PAGE_SLOTS * sizeof(uint64_t),
		.flags = KFD_PINNED_MEMORY,
		.map_on = kfd_all_devices(),
	};

	return page.address ? kfd_buffer_map_on(&page, request.map_on)
			    : kfd_buffer_create(&page, &request);
}

int kfd_event_create(struct kfd_event *event, enum kfd_event_type type)
{
	bool is_signal = type == KFD_EVENT_SIGNAL;
	struct kfd_create_event_args args = { .event_type = type, .auto_reset = is_signal };

	/*
	 * Without this in the first call, the driver makes a page that no discrete GPU can reach.
	 */
	if (!is_page_registered)
		args.event_page_offset = page.handle;

	int error = kfd_call(CREATE_EVENT, &args);

	if (error)
		return error;
	if (!is_page_registered)
		is_page_registered = true;
	event->id = args.event_id;
	event->mailbox = is_signal ? (uint64_t *)page.address + args.event_slot_index : NULL;
	return 0;
}

void kfd_event_destroy(struct kfd_event *event)
{
	struct kfd_id_args args = { .id = event->id };

	if (event->id)
		kfd_call(DESTROY_EVENT, &args);
	*event = (struct kfd_event){ 0 };
}

void kfd_event_set(const struct kfd_event *event)
{
	struct kfd_id_args args = { .id = event->id };

	kfd_call(SET_EVENT, &args);
}

/* After EINTR the driver has put the remaining time into the arguments, so a retry keeps to it. */
int kfd_event_wait(struct kfd_wait_entry *entries, uint32_t count, uint32_t timeout_ms)
{
	struct kfd_wait_args args = { (uintptr_t)entries, count, .timeout = timeout_ms };

	return kfd_call(WAIT_EVENTS, &args);
}
