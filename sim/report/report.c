/* The rules by name, and the one place where the library prints. */
#include "report/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const struct {
	const char *title;
	const char *hardware; /* follows "On real hardware" */
} rules[] = {
	[RULE_UNMAPPED] = { "a GPU reaches only mapped memory",
			    "this is a page fault, which stops the process's queues on that GPU" },
	[RULE_OTHER_GPU] = { "each GPU has its own page table",
			     "only the GPUs named in MAP_MEMORY_TO_GPU reach a buffer" },
	[RULE_PERMISSION] = { "page permissions are real",
			      "a store needs WRITABLE and a fetch EXECUTABLE, or it faults" },
	[RULE_QUEUE_BUFFERS] = { "queue buffers are whole mappings",
				 "Linux 6.12 refuses the queue, and the low 8 bits of an address are dropped" },
	[RULE_SAVE_AREA] = { "the context save area has the kernel's size",
			     "Linux 6.12 refuses the queue, and on older kernels a preemption overruns the area" },
	[RULE_MES_POINTER] = { "on gfx11 the write pointer is in this GPU's GTT",
			       "the kernel cannot pin it for the scheduler" },
	[RULE_RING_SIZE] = { "a ring's size is given in bytes",
			     "the packet processor wraps at another place than the program" },
	[RULE_EARLY_FETCH] = { "a packet may be fetched before its doorbell",
			       "a slot is run as soon as its type is not INVALID" },
	[RULE_DOORBELL] = { "the doorbell takes the index of the last packet",
			    "the queue hangs, or runs a slot that is not written yet" },
	[RULE_QUEUE_FIELDS] = { "the firmware reads amd_queue_t",
				"the firmware and the kernels work from wrong values" },
	[RULE_READ_INDEX] = { "the read index is no completion",
			      "the index passes a packet whose waves still run" },
	[RULE_BARRIER] = { "packets overlap without the barrier bit",
			   "a later dispatch may finish first" },
	[RULE_COHERENCE] = { "cached memory needs a system-scope release",
			     "the data stays in the GPU's cache, where the host does not see it" },
	[RULE_CODE_CACHE] = { "new code needs an instruction-cache flush",
			      "the waves run the old code" },
	[RULE_SMALL_BAR] = { "the CPU cannot reach VRAM through a small BAR",
			     "the access is refused or ends in SIGBUS" },
	[RULE_HDP] = { "CPU stores to VRAM need an HDP flush",
		       "the doorbell can overtake the stores" },
	[RULE_MMAP_FILE] = { "each mapping has its own file", "mmap fails" },
	[RULE_TEARDOWN] = { "destroy, unmap, free, in that order", "the kernel refuses the call" },
	[RULE_EINTR] = { "an ioctl may be interrupted",
			 "the call must be repeated with the arguments that it left" },
	[RULE_REINIT] = { "driver state lasts until the process exits",
			  "the kernel refuses a second render node or event page" },
	[RULE_FORK] = { "driver state belongs to one address space",
			"a child's calls are refused, and a GPU faults on pages that are gone" },
	[RULE_SETUP_ORDER] = { "set-up comes before queues, and depends on the version",
			       "the kernel refuses the call" },
	[RULE_WAKEUPS] = { "wake-ups can be lost, late or spurious",
			   "a waiter sleeps on, or wakes without cause" },
	[RULE_EVENT_LIMITS] = { "events run out, and a timeout is no error",
				"the 4096th signal event is refused, and a timeout returns 0" },
	[RULE_SCRATCH] = { "the runtime supplies scratch on demand",
			   "the queue hangs, or waves overwrite each other's stacks" },
	[RULE_SCRATCH_INDEX] = { "the packet that needs scratch may lie past the read index",
				 "the queue asks for scratch again and again" },
	[RULE_FAULTS] = { "faults arrive only through events",
			  "the queue stops, its signals never complete, and the process hangs" },
	[RULE_ATOMICS] = { "atomics on host memory need PCIe atomics",
			   "the operation is lost or the GPU hangs" },
	[RULE_SDMA] = { "SDMA packets fit their fields and their ring",
			"the engine copies the wrong bytes or hangs" },
	[RULE_TOPOLOGY] = { "a gpu_id is a hash, and a node may be unreadable",
			    "the kernel refuses the call" },
	[RULE_SDMA0] = { "SDMA engine 0 of gfx90a is for copies from the host",
			 "other copies there meet a RAS defect, so ask for engine 1 by its number" },
	[RULE_XGMI_ENGINE] = { "copies within a hive belong on an xGMI engine",
			       "this is slow at best, so ask for a queue on an xGMI engine" },
	[RULE_EARLY_POLL] = { "an SDMA poll may end early on gfx9 before gfx90a",
			      "a rare copy starts too soon, so wait for its signals on the host" },
	[RULE_SCRATCH_REPEAT] = { "a request for scratch may come twice",
				  "the queue waits until it is answered again" },
	[RULE_SCRATCH_IN_USE] = { "scratch stays until the firmware lets go of it",
				  "waves fault or overwrite other data, so free scratch at a "
				  "request, at code 0x200, or after UPDATE_QUEUE when idle" },
};

/* One write, so that the lines of different threads and processes do not mix. */
__attribute__((format(printf, 3, 0))) static void print(const char *prefix, enum rule rule,
							const char *format, va_list arguments)
{
	char text[16384];
	int saved = errno;

	vsnprintf(text, sizeof(text), format, arguments);
	if (rule == NO_RULE)
		dprintf(STDERR_FILENO, "%s: %s\n", prefix, text);
	else
		dprintf(STDERR_FILENO, "%s: rule %d (%s): %s. On real hardware %s.\n", prefix, rule,
			rules[rule].title, text, rules[rule].hardware);
	errno = saved;
}

void rule_broken(enum rule rule, const char *format, ...)
{
	static atomic_flag reporting = ATOMIC_FLAG_INIT;
	va_list arguments;

	while (atomic_flag_test_and_set(&reporting))
		pause();
	if (ftrylockfile(stdout) == 0)
		fflush(stdout);
	va_start(arguments, format);
	print("hsalite-sim", rule, format, arguments);
	va_end(arguments);
	run_machine()->rule_was_broken = true;
	_exit(EXIT_RULE_BROKEN);
}

void explain(enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (run_machine()->log)
		print("sim", rule, format, arguments);
	va_end(arguments);
}

int refuse(int error, enum rule rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (run_machine()->log)
		print("sim", rule, format, arguments);
	va_end(arguments);
	return -error;
}

void *must(void *allocation)
{
	if (!allocation)
		rule_broken(NO_RULE, "the simulator is out of memory");
	return allocation;
}
