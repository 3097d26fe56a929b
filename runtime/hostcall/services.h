/*
 * The object behind hsalite/services.h. `lock` guards the buffers, which the program's threads make
 * and drain. `settings_lock` guards what the hostcall worker reads too, and is never held for long.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_SERVICES_H
#define HSALITE_RUNTIME_HOSTCALL_SERVICES_H

#include <hsalite/services.h>

#include "loader/metadata.h"
#include "runtime/code/loaded_code.h"
#include "runtime/hostcall/abi.h"
#include "runtime/hostcall/format.h"
#include "runtime/hostcall/heap.h"
#include "runtime/queue/queue.h"

struct hsalite_services {
	struct agent *gpu;
	struct heap heap;

	atomic_uint users; /* the program until it destroys them, and whatever may call it back */
	atomic_bool is_destroyed;

	_Atomic size_t printf_size;
	_Atomic bool is_forced;

	struct lock lock;
	struct hostcall *hostcall; /* NULL until a kernel needs it */
	struct printf_buffer *printf_buffer;
	size_t printf_capacity, printf_used; /* of that buffer, and by its last dispatch */
	size_t printf_limit;		     /* how much of it that dispatch may use */
	uint64_t stops_before_dispatch;
	bool may_have_been_stopped; /* that dispatch, so that its records may be unfinished */
	/* Whose formats its records use; NULL while it is free. */
	const struct metadata *printing;
	bool is_draining; /* a thread is printing them, with the lock dropped */

	struct lock settings_lock;
	hsalite_output_callback *output;
	void *output_data;
	struct user_service *user_services;
	struct failure failure; /* the first since the last finish */
};

/* hsalite_services_prepare for a kernel that is known to be live. The metadata may be NULL. */
hsa_status_t services_prepare(hsalite_services *services, struct loaded_code *code,
			      const struct kernel_metadata *kernel, struct queue *queue,
			      const hsa_kernel_dispatch_packet_t *packet);

/* Whether the kernel writes to the printf buffer, which holds one dispatch's output at a time. */
bool prints_into_buffer(const struct loaded_code *code, const struct kernel_metadata *kernel);

/* For launch.h, whose dispatches end one by one: the two halves of hsalite_services_finish. */
void services_drain(hsalite_services *services);
hsa_status_t services_take_failure(hsalite_services *services, bool have_all_ended);

/* For the code that serves kernels. */

/* Undoes `users++`. Services that a callback has destroyed go now, and maybe the runtime too. */
void services_release(hsalite_services *services);

/* Keeps the last failure for the next finish, if the status is a failure and the first. */
void services_keep_failure(hsalite_services *services, hsa_status_t status);

/*
 * Hands on one printf's text. The status is the formatter's, and a failure is a warning. Text that
 * cannot be written fails the next finish. Returns the errno of that, or 0.
 */
int services_print(hsalite_services *services, int stream, const struct text_buffer *text,
		   hsa_status_t status);

/* Serves one lane's call of any service but printf. */
hsa_status_t services_call(hsalite_services *services, uint32_t id,
			   const uint64_t request[HOSTCALL_WORDS], uint64_t answer[2]);

#endif
