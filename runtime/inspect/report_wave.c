/* Finds the wave that caused a failure in its queue's save area, and says which and where it is. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kfd/debug.h"
#include "runtime/code/places.h"
#include "runtime/inspect/report.h"
#include "runtime/inspect/waves.h"

/* Without a debugger an s_trap is fatal too. With one, it may be a bystander's breakpoint. */
static const struct wave *choose_wave(const struct wave_list *waves, size_t *stopped)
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
	const struct loaded_code *code = uploaded_code_at(pc);
	uint64_t entry = code ? function_at(code, pc).offset : 0;

	for (size_t i = 0; code && i < code->object->symbol_count; i++)
		if (code->object->symbols[i].kind == CODE_SYMBOL_KERNEL &&
		    code->object->symbols[i].entry_offset == entry)
			return &code->object->symbols[i];
	return packet ? kernel_at(packet->kernel_object) : NULL;
}

static void add_position(struct failure *failure, const hsalite_debug_wave *wave)
{
	/* A wave runs on while its access, or its arithmetic, is under way. */
	bool is_late = wave->reason == HSALITE_STOP_MEMORY_FAULT ||
		       wave->reason == HSALITE_STOP_APERTURE_VIOLATION ||
		       wave->reason == HSALITE_STOP_MATH_ERROR;
	const struct loaded_code *code = uploaded_code_at(wave->pc);
	struct code_function function = { .name = "" };

	if (code)
		function = function_at(code, wave->pc);
	failure_add(failure, "%s %s ", hsalite_stop_reason_text(wave->reason),
		    is_late ? "at or before" : "at");
	if (code && function.name[0])
		failure_add(failure, "%s+0x%" PRIx64,
			    readable_name(function.name, strlen(function.name)).text,
			    wave->pc - (uintptr_t)code->base - function.offset);
	else
		failure_add(failure, "0x%" PRIx64, wave->pc);
}

static void record_wave(struct failure *failure, const hsalite_debug_wave *wave,
			const struct code_symbol *kernel)
{
	hsalite_failure *facts = &failure->facts;

	if (kernel)
		failure->kernel = kernel_linker_name(kernel);
	facts->pc = wave->pc;
	facts->exec = wave->exec;
	facts->knows_group = wave->knows_dispatch;
	memcpy(facts->group, wave->group, sizeof(facts->group));
	facts->index_in_group = wave->index_in_group;
}

/* Returns whether it could name the kernel. */
static bool add_wave(struct failure *failure, const struct wave *wave)
{
	hsalite_debug_wave info;
	const hsa_kernel_dispatch_packet_t *packet =
		wave_describe(wave, kfd_debug_is_enabled(), &info);

	link_map_lock();
	const struct code_symbol *kernel = kernel_of(info.pc, packet);

	failure_add(failure, ". On queue %" PRIu64, info.queue->id);
	if (kernel)
		failure_add(failure, ", in kernel %s", kernel_name(kernel).text);
	if (!failure->facts.pc)
		record_wave(failure, &info, kernel);
	if (info.knows_dispatch)
		failure_add(failure, ", group (%u, %u, %u), wave %u", info.group[0], info.group[1],
			    info.group[2], info.index_in_group);
	failure_add(failure, ", active lanes 0x%" PRIx64 ": ", info.exec);
	add_position(failure, &info);
	link_map_unlock();
	return kernel;
}

bool report_stopped_wave(struct failure *failure, struct queue *queue)
{
	struct wave_list waves = { 0 };
	const struct wave *wave = NULL;
	size_t stopped = 0;

	if (queue->hardware.is_started && !queue->stays_on_gpu &&
	    kfd_queue_describe_waves(&queue->hardware) == 0 &&
	    waves_collect(queue, &waves) == HSA_STATUS_SUCCESS)
		wave = choose_wave(&waves, &stopped);

	bool lacks_kernel = wave && !add_wave(failure, wave);

	if (stopped > 1)
		failure_add(failure, ". %zu more %s stopped", stopped - 1,
			    stopped == 2 ? "wave has" : "waves have");
	if (lacks_kernel)
		report_kernels(failure, queue, PACKETS_RUNNING);
	free(waves.items);
	return stopped > 0;
}
