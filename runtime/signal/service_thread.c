/* The service thread's loop. */
#include "runtime/signal/service_thread.h"

#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/locks.h"
#include "runtime/base/settings.h"
#include "runtime/base/thread.h"
#include "runtime/signal/wait.h"

#define RETRY_MS 10
#define POLL_MS 1 /* with HSA_ENABLE_INTERRUPT=0 */

static struct lock lock = LOCK_INIT(LOCK_SERVICE_THREAD);
static pthread_t thread;
static bool is_started, must_stop;
static struct watch *watches;
static const struct fault_listener *fault_listener;
/* Once the thread runs, these are its own. */
static struct kfd_event memory_event, reset_event;
static bool must_retry;
static uint64_t age; /* of the service's own event */

/* A fault's event stays set for good, so the next fault, on another GPU, needs a new one. */
static void renew_event(struct kfd_event *event, enum kfd_event_type type)
{
	struct kfd_event spent = *event;

	*event = (struct kfd_event){ 0 };
	kfd_event_create(event, type);
	kfd_event_destroy(&spent);
}

static void sleep_until_woken(void)
{
	struct kfd_wait_entry own = { .event_id = wait_service_event()->id, .last_event_age = age };
	struct kfd_wait_entry entries[] = {
		memory_event.id ? (struct kfd_wait_entry){ .event_id = memory_event.id } : own,
		reset_event.id ? (struct kfd_wait_entry){ .event_id = reset_event.id } : own,
		own,
	};
	uint32_t timeout = must_retry ? RETRY_MS : KFD_WAIT_FOREVER;

	if (kfd_event_wait(entries, ARRAY_SIZE(entries),
			   settings.use_interrupts ? timeout : POLL_MS))
		usleep(RETRY_MS * 1000);
	must_retry = false;
	age = entries[2].last_event_age;
	if (entries[0].memory_exception_data.gpu_id) {
		renew_event(&memory_event, KFD_EVENT_MEMORY);
		fault_listener->memory_fault(&entries[0].memory_exception_data);
	}
	if (entries[1].hw_exception_data.gpu_id) {
		renew_event(&reset_event, KFD_EVENT_RESET);
		fault_listener->reset(&entries[1].hw_exception_data);
	}
}

static void *service_main(void *unused)
{
	for (bool is_over = false; !is_over;) {
		sleep_until_woken();
		lock_acquire(&lock);
		for (struct watch *watch = watches; watch; watch = watch->next)
			watch->check(watch);
		is_over = must_stop;
		lock_release(&lock);
	}
	return unused;
}

/* Without a memory event, a process whose GPU faults simply hangs. */
static hsa_status_t service_start(void)
{
	if ((!memory_event.id && kfd_event_create(&memory_event, KFD_EVENT_MEMORY)) ||
	    (!reset_event.id && kfd_event_create(&reset_event, KFD_EVENT_RESET)))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot listen for GPU faults: %s",
			    kfd_error());
	age = KFD_FIRST_EVENT_AGE;
	TRY(thread_start(&thread, "hsa-service", service_main, NULL));
	is_started = true;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t service_watch(struct watch *watch, void (*check)(struct watch *watch))
{
	lock_acquire(&lock);
	hsa_status_t status = is_started ? HSA_STATUS_SUCCESS : service_start();

	if (status == HSA_STATUS_SUCCESS && watch && !watch->check) {
		*watch = (struct watch){ watches, check };
		watches = watch;
	}
	lock_release(&lock);
	return status;
}

void service_unwatch(struct watch *watch)
{
	struct watch **link = &watches;

	lock_acquire(&lock);
	while (*link && *link != watch)
		link = &(*link)->next;
	if (*link)
		*link = watch->next;
	watch->check = NULL;
	lock_release(&lock);
}

void service_retry(void)
{
	must_retry = true;
}

void service_set_fault_listener(const struct fault_listener *listener)
{
	fault_listener = listener;
}

void service_stop(void)
{
	lock_acquire(&lock);
	must_stop = true;
	lock_release(&lock);
	if (is_started) {
		kfd_event_set(wait_service_event());
		pthread_join(thread, NULL);
	}
	kfd_event_destroy(&memory_event);
	kfd_event_destroy(&reset_event);
	is_started = must_stop = false;
}
