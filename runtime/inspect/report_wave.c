/* Finds the wave that caused a failure in its queue's save area, and says which and where it is. */
#include <inttypes.h>
#include <stdlib.h>

#include "kfd/debug.h"
#include "runtime/code/places.h"
#include "runtime/inspect/report.h"
#include "runtime/inspect/waves.h"

/* Without a debugger an s_trap is fatal too. With one, it may be a bystander's breakpoint. */
static const struct wave *choose(const struct wave_list *waves, size_t *stopped)
{
	const struct wave *chosen = NULL;

	*stopped = 0;
	for (size_t i = 0; i < waves->count; i++) {
		const struct wave *wave = &waves->items[i];

		if (wave_reason(wave) == HSALITE_STOP_NONE)
			continue;
		if (!chosen || (wave_reason(chosen) < HSALITE_STOP_ABORT &&
				wave_reason(wave) >= HSALITE_STOP_ABORT))
			chosen = wave;
		++*stopped;
	}
	return chosen;
}

/* Nothing calls a kernel, so a PC inside one is surer than a packet that may be overwritten. */
static const struct code_symbol *kernel_of(uint64_t pc, const hsa_kernel_dispatch_packet_t *packet)
{
	const struct part *part = part_at(pc);
	uint64_t entry = part ? function_at(part, pc).offset : 0;

	for (size_t i = 0; part && i < part->symbol_count; i++)
		if (part->symbols[i].kind == CODE_SYMBOL_KERNEL &&
		    part->symbols[i].entry_offset == entry)
			return &part->symbols[i];
	return packet ? kernel_at(part_at(packet->kernel_object), packet->kernel_object) : NULL;
}

static void add_position(char *message, const hsalite_debug_wave *wave)
{
	/* A wave runs on while its access, or its arithmetic, is under way. */
	bool is_late = wave->reason == HSALITE_STOP_MEMORY_FAULT ||
		       wave->reason == HSALITE_STOP_APERTURE_VIOLATION ||
		       wave->reason == HSALITE_STOP_MATH_ERROR;
	const struct part *part = part_at(wave->pc);
	struct code_function function = { .name = "" };

	if (part)
		function = function_at(part, wave->pc);
	report_add(message, "%s %s ", hsalite_stop_reason_text(wave->reason),
		   is_late ? "at or before" : "at");
	if (part && function.name[0])
		report_add(message, "%s+0x%" PRIx64, escape(function.name).text,
			   wave->pc - (uintptr_t)part->base - function.offset);
	else
		report_add(message, "0x%" PRIx64, wave->pc);
}

/* Returns whether it could name the kernel. */
static bool add_wave(char *message, const struct wave *wave)
{
	hsalite_debug_wave info;
	const hsa_kernel_dispatch_packet_t *packet =
		wave_describe(wave, kfd_debug_is_enabled(), &info);

	link_map_lock();
	const struct code_symbol *kernel = kernel_of(info.pc, packet);

	report_add(message, ". On queue %" PRIu64, info.queue->id);
	if (kernel)
		report_add(message, ", in kernel %s", kernel_name(kernel).text);
	if (info.knows_dispatch)
		report_add(message, ", group (%u, %u, %u), wave %u", info.group[0], info.group[1],
			   info.group[2], info.index_in_group);
	report_add(message, ", active lanes 0x%" PRIx64 ": ", info.exec);
	add_position(message, &info);
	link_map_unlock();
	return kernel;
}

bool report_stopped_wave(char *message, struct queue *queue)
{
	struct wave_list waves = { 0 };
	const struct wave *wave = NULL;
	size_t stopped = 0;

	if (queue->hardware.is_started && kfd_queue_describe_waves(&queue->hardware) == 0 &&
	    waves_collect(queue, &waves) == HSA_STATUS_SUCCESS)
		wave = choose(&waves, &stopped);

	bool lacks_kernel = wave && !add_wave(message, wave);

	if (stopped > 1)
		report_add(message, ". %zu more %s stopped", stopped - 1,
			   stopped == 2 ? "wave has" : "waves have");
	if (lacks_kernel)
		report_kernels(message, queue, PACKETS_RUNNING);
	free(waves.items);
	return stopped > 0;
}
