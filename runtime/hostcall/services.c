/* The life and the settings of a services object, and the host calls that go to the program. */
#include "runtime/hostcall/services.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/hostcall/buffered.h"
#include "runtime/hostcall/hostcall.h"
#include "runtime/memory/memory.h"

#define FIRST_USER_SERVICE 16

/* A registered service, or an allowed function. An entry never changes once it is listed. */
struct user_service {
	struct user_service *next;
	uint32_t id;
	hsalite_service_callback *callback;
	void *data;
	hsalite_host_function *function;
};

hsa_status_t hsalite_services_create(hsa_agent_t agent, hsalite_services **result)
{
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT, "gpu");
	REQUIRE(result, "services", NOT_NULL);
	TRY(runtime_retain(__func__));

	hsalite_services *services = calloc(1, sizeof(*services));

	if (!services) {
		runtime_release();
		return fail_for_memory("create the device services");
	}
	services->users = 1;
	services->gpu = gpu;
	services->printf_size = settings.printf_size;
	services->is_forced = settings.force_host_calls;
	heap_init(&services->heap, gpu);
	lock_init(&services->lock, LOCK_SERVICES);
	lock_init(&services->settings_lock, LOCK_SERVICES_SETTINGS);
	*result = services;
	return HSA_STATUS_SUCCESS;
}

void services_release(hsalite_services *services)
{
	if (--services->users > 0)
		return;
	hostcall_destroy(services->hostcall);
	heap_free(&services->heap);
	memory_free(services->printf_buffer);
	metadata_release(services->printing);
	for (struct user_service *service; (service = services->user_services); free(service))
		services->user_services = service->next;
	free(services);
	runtime_release();
}

void hsalite_services_destroy(hsalite_services *services)
{
	if (!services || !runtime_is_open())
		return;
	services->is_destroyed = true;
	hostcall_stop(services->hostcall);
	services_release(services);
}

void services_keep_failure(hsalite_services *services, hsa_status_t status)
{
	if (status == HSA_STATUS_SUCCESS)
		return;
	lock_acquire(&services->settings_lock);
	failure_keep_first(&services->failure, status);
	lock_release(&services->settings_lock);
}

hsa_status_t services_take_failure(hsalite_services *services, bool have_all_ended)
{
	lock_acquire(&services->lock);
	services_keep_failure(services, hostcall_check(services->hostcall, have_all_ended));
	lock_release(&services->lock);

	lock_acquire(&services->settings_lock);
	hsa_status_t status = services->failure.facts.status;

	if (status != HSA_STATUS_SUCCESS) {
		fail_with(&services->failure);
		failure_prefix(last_failure(), "a kernel on %s %s: ", services->gpu->label,
			       status == HSA_STATUS_ERROR_EXCEPTION ? "gave up"
								    : "was not served in full");
	}
	services->failure.facts.status = HSA_STATUS_SUCCESS;
	lock_release(&services->settings_lock);
	return status;
}

static void end_drain(hsalite_services *const *draining)
{
	hsalite_services *services = *draining;

	lock_acquire(&services->lock);
	const struct metadata *formats = services->printing;

	services->printing = NULL;
	services->is_draining = false;
	lock_release(&services->lock);
	metadata_release(formats);
}

void services_drain(hsalite_services *services)
{
	lock_acquire(&services->lock);
	const struct metadata *formats = services->is_draining ? NULL : services->printing;

	services->is_draining |= formats != NULL;
	lock_release(&services->lock);
	if (!formats)
		return;

	/* Nobody else touches the buffer until it is free, so no lock spans the callback. */
	CLEANUP(end_drain) hsalite_services *const draining = services;

	services_keep_failure(services, buffered_print(services, formats));
}

static void release_held(hsalite_services *const *services)
{
	services_release(*services);
}

hsa_status_t hsalite_services_finish(hsalite_services *services)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(services);

	CLEANUP(release_held) hsalite_services *const held = services;

	services->users++;
	services_drain(services);
	return services_take_failure(services, true);
}

/* The text is flushed at once, since the wave may go on to trap or hang. */
static int write_text(hsalite_services *services, int stream, const struct text_buffer *text)
{
	FILE *file = stream == STDERR_FILENO ? stderr : stdout;

	if (fwrite(text->data, 1, text->length, file) == text->length && fflush(file) == 0)
		return 0;

	int error = errno;

	services_keep_failure(
		services,
		fail(HSA_STATUS_ERROR,
		     "cannot write its text to standard %s: %s\nSend that to a file with room, or to a "
		     "program that reads it all",
		     file == stderr ? "error" : "output", strerror(error)));
	return error;
}

int services_print(hsalite_services *services, int stream, const struct text_buffer *text,
		   hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS && FIRST_TIME()) {
		failure_prefix(last_failure(), "a kernel's printf is cut short: ");
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
	}
	lock_acquire(&services->settings_lock);
	hsalite_output_callback *output = services->output;
	void *data = services->output_data;

	lock_release(&services->settings_lock);
	if (!text->length)
		return 0;
	if (!output)
		return write_text(services, stream, text);
	output(data, stream, text->data, text->length);
	return 0;
}

hsa_status_t services_call(hsalite_services *services, uint32_t id,
			   const uint64_t request[HOSTCALL_WORDS], uint64_t answer[2])
{
	if (id == HOSTCALL_MEMORY)
		return heap_serve(&services->heap, request[0], request[1], &answer[0]);

	lock_acquire(&services->settings_lock);
	const struct user_service *service = services->user_services;

	lock_release(&services->settings_lock);
	while (service && (service->id != id ||
			   (service->function && (uintptr_t)service->function != request[0])))
		service = service->next;
	if (!service && id == HOSTCALL_FUNCTION)
		return fail(HSA_STATUS_ERROR,
			    "it called the host function at %#" PRIx64
			    "\nAllow that with hsalite_services_allow_function",
			    request[0]);
	if (!service)
		return fail(
			HSA_STATUS_ERROR,
			"it called host service %u\nProvide that with hsalite_services_register",
			id);
	if (service->function)
		service->function(answer, request + 1);
	else
		service->callback(service->data, request, answer);
	return HSA_STATUS_SUCCESS;
}

/* The newest entry comes first, so it replaces an older one with its id. */
static hsa_status_t add_service(hsalite_services *services, const struct user_service *model)
{
	struct user_service *service = malloc(sizeof(*service));

	if (!service)
		return fail_for_memory("register a service");
	*service = *model;
	lock_acquire(&services->settings_lock);
	service->next = services->user_services;
	services->user_services = service;
	lock_release(&services->settings_lock);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_services_register(hsalite_services *services, uint32_t id,
				       hsalite_service_callback *callback, void *data)
{
	REQUIRE_POINTER(services);
	REQUIRE_POINTER(callback);
	REQUIRE(id >= FIRST_USER_SERVICE, "id",
		"be at least 16, since AMD's device library has the rest");
	return add_service(services,
			   &(struct user_service){ .id = id, .callback = callback, .data = data });
}

hsa_status_t hsalite_services_allow_function(hsalite_services *services,
					     hsalite_host_function *function)
{
	REQUIRE_POINTER(services);
	REQUIRE_POINTER(function);
	return add_service(services,
			   &(struct user_service){ .id = HOSTCALL_FUNCTION, .function = function });
}

hsa_status_t hsalite_services_set_output(hsalite_services *services,
					 hsalite_output_callback *callback, void *data)
{
	REQUIRE_POINTER(services);
	lock_acquire(&services->settings_lock);
	services->output = callback;
	services->output_data = data;
	lock_release(&services->settings_lock);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_services_set_printf_size(hsalite_services *services, size_t bytes)
{
	REQUIRE_POINTER(services);
	REQUIRE(bytes > 0, "bytes", NOT_ZERO);
	REQUIRE(bytes <= MAX_PRINTF_SIZE, "bytes", "be at most 1 GiB");
	services->printf_size = bytes;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_services_force_host_calls(hsalite_services *services, bool is_forced)
{
	REQUIRE_POINTER(services);
	services->is_forced = is_forced;
	return HSA_STATUS_SUCCESS;
}
