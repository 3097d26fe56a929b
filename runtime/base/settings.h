/*
 * The environment variables, read at each hsa_init under its lock and constant until the next.
 * HSA_CU_MASK needs the GPUs, and is read by runtime/agent/withheld_cus.c.
 */
#ifndef HSALITE_RUNTIME_BASE_SETTINGS_H
#define HSALITE_RUNTIME_BASE_SETTINGS_H

#include "kfd/device.h"
#include "loader/error.h"

#define MAX_PRINTF_SIZE ((size_t)1 << 30)

enum log_level {
	LOG_OFF,
	LOG_STEPS,
	LOG_IOCTLS
};

struct settings {
	_Atomic enum log_level log_level; /* HSALITE_LOG; hsa_amd_enable_logging may raise it */
	const char *trace_file;		  /* HSALITE_TRACE, or NULL */
	bool share_buffers;		  /* HSALITE_BUFFER_CACHE, HSA_DISABLE_FRAGMENT_ALLOCATOR */
	bool use_sdma;			  /* HSA_ENABLE_SDMA */
	bool use_interrupts;		  /* HSA_ENABLE_INTERRUPT */
	bool show_fine_vram;		  /* HSA_FORCE_FINE_GRAIN_PCIE */
	bool use_svm;			  /* HSA_USE_SVM */
	size_t scratch_limit;		  /* HSA_SCRATCH_SINGLE_LIMIT, in bytes */
	bool keeps_scratch;		  /* HSA_NO_SCRATCH_RECLAIM */
	bool limits_scratch_waves;	  /* unless HSA_NO_SCRATCH_THREAD_LIMITER */
	bool masks_new_queues;		  /* unless HSA_CU_MASK_SKIP_INIT */
	bool warn_of_host_calls;	  /* HSALITE_HOSTCALL_WARNING */
	bool force_host_calls;		  /* HSALITE_FORCE_HOSTCALL */
	size_t printf_size;		  /* HSALITE_PRINTF_BUFFER */
	int strictness; /* HSALITE_STRICT: 0, 1, or -1 to go by what the program has asked */
	const char *strict_report; /* the file that it names, for the refusals; or NULL */
	int xnack;		   /* HSA_XNACK: 0, 1, or -1 to leave it to the driver */
};

extern struct settings settings;

void settings_read(void);

/* The processor that a GPU is to pass for: its own, or that of HSA_OVERRIDE_GFX_VERSION. */
const struct processor *settings_processor(const struct kfd_device *device);

/* Warns of each HSA_OVERRIDE_GFX_VERSION_<node> whose node is no GPU. */
void settings_check_overrides(void);

/*
 * Applies ROCR_VISIBLE_DEVICES: writes the positions in `gpus` of the chosen ones, in the order
 * asked for, and returns how many there are. `why_not` then tells why the others are left out.
 */
size_t settings_choose_gpus(const struct kfd_node *const *gpus, size_t count, size_t *chosen,
			    struct escaped *why_not);

#endif
