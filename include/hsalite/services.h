/*
 * What a kernel expects of its host and HSA does not give it: hidden arguments, printf, assert,
 * malloc and calls to the host. For programs that write their own packets:
 *
 *	fill in the packet, all but its header, and the kernel's own arguments
 *	hsalite_services_prepare(services, kernel_symbol, queue, packet);
 *	publish the header, ring the doorbell, wait for the completion signal
 *	hsalite_services_finish(services);
 *
 * launch.h does this by itself, and hands out its object for the settings below.
 *
 * One object serves the dispatches of one queue, which must not overlap: set their barrier bit. Any
 * thread may call anything. Callbacks run on a thread of the runtime while their wave waits, so
 * they must not wait for kernels that call the host; launch.h refuses to.
 */
#ifndef HSALITE_SERVICES_H
#define HSALITE_SERVICES_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hsalite_services hsalite_services;

/* Calls hsa_init. */
hsa_status_t hsalite_services_create(hsa_agent_t gpu, hsalite_services **services);

/*
 * Frees what kernels have allocated, and calls hsa_shut_down. No dispatch may still be running.
 * From a callback, it takes effect when that returns. Either way no callback begins afterwards.
 */
void hsalite_services_destroy(hsalite_services *services);

/*
 * Writes the hidden arguments that the kernel's metadata lists into the packet's kernarg block,
 * from the packet's sizes, and makes the buffers that they point to.
 *
 * Fails with HSALITE_STATUS_NO_PCIE_ATOMICS if the kernel may make host calls and the GPU's link
 * cannot carry them, and with HSA_STATUS_ERROR_INVALID_ARGUMENT if it was compiled for whole blocks
 * and the grid has a partial one. After any failure the dispatch must not be submitted.
 */
hsa_status_t hsalite_services_prepare(hsalite_services *services, hsa_executable_symbol_t kernel,
				      const hsa_queue_t *queue,
				      const hsa_kernel_dispatch_packet_t *packet);

/*
 * Call it when the prepared dispatches have ended, also by a trap or a fault. It prints what
 * buffered printf has collected, and fails if that overflowed, text could not be written, an assert
 * failed or a host call could not be served. A kernel with buffered printf needs this before the
 * next such kernel is prepared.
 */
hsa_status_t hsalite_services_finish(hsalite_services *services);

/* Settings */

/* The stream is 1 for standard output and 2 for standard error. One printf gives one call. */
typedef void hsalite_output_callback(void *data, int stream, const char *text, size_t length);

/* NULL goes back to the process's own streams. */
hsa_status_t hsalite_services_set_output(hsalite_services *services,
					 hsalite_output_callback *callback, void *data);

/* The room for one dispatch's buffered printf. It starts as HSALITE_PRINTF_BUFFER, or 4 MiB. */
hsa_status_t hsalite_services_set_printf_size(hsalite_services *services, size_t bytes);

/*
 * Lets kernels run that would be refused for their host calls. That is safe only if they make none.
 * It starts as HSALITE_FORCE_HOSTCALL, or false.
 */
hsa_status_t hsalite_services_force_host_calls(hsalite_services *services, bool is_forced);

/* Called once for each active lane, with the 8 words that it sent; it reads back 2. */
typedef void hsalite_service_callback(void *data, const uint64_t *request, uint64_t *answer);

/* Serves __ockl_hostcall_preview(id, ...). Ids up to 15 are kept for AMD's device library. */
hsa_status_t hsalite_services_register(hsalite_services *services, uint32_t id,
				       hsalite_service_callback *callback, void *data);

/* Gets the 7 words that follow the function's address, and answers with 2. */
typedef void hsalite_host_function(uint64_t *answer, const uint64_t *arguments);

/* Lets kernels call it with __ockl_call_host_function(). Any other address is an error. */
hsa_status_t hsalite_services_allow_function(hsalite_services *services,
					     hsalite_host_function *function);

#ifdef __cplusplus
}
#endif

#endif
