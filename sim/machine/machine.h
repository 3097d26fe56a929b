/*
 * What the command tells the preloaded library. The command makes a directory that holds the
 * machine's /sys and /dev and, in MACHINE_FILE, one struct machine. Every process of the run maps
 * that file. Only rule_was_broken changes once the program has started.
 */
#ifndef SIM_MACHINE_MACHINE_H
#define SIM_MACHINE_MACHINE_H

#include "isa/dispatch.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>

#define MACHINE_VARIABLE "HSALITE_SIM_ROOT" /* names the directory */
#define MACHINE_FILE "/machine"

#define MAX_GPUS 64
#define EXIT_RULE_BROKEN 125

#define PAGE 4096ULL /* a GPU's, and usually the host's */
#define LARGE_HOST_PAGE 65536ULL
#define SMALL_BAR_BYTES (256ULL << 20)

/*
 * Making a device takes privileges, so a regular file stands in for it: one with DEVICE_MODE, whose
 * size is the device number. An empty file with DENIED_MODE gives EPERM when it is read.
 */
#define DEVICE_MODE (S_ISVTX | 0666)
#define DENIED_MODE (S_ISVTX | 0444)
#define DRM_MAJOR 226
#define KFD_MAJOR 235 /* the kernel picks any free one */

/* Opening it resets the GPU with that card number (Linux, amdgpu/amdgpu_fence.c). */
#define DEBUGFS "/sys/kernel/debug/dri"
#define RECOVER_FILE DEBUGFS "/%u/amdgpu_gpu_recover"

/* KFD_IOCTL_MINOR_VERSION of each kernel. */
enum kfd_minor {
	LINUX_6_1 = 11,
	LINUX_6_12 = 17,
	LINUX_7_3 = 23,
};

/* Things that hardware may do, but that the simulator does only when asked. */
enum variation {
	VARY_EARLY_FETCH = 1 << 0,
	VARY_LATE_INDEX = 1 << 1,
	VARY_REORDER = 1 << 2,
	VARY_WRITE_BACK = 1 << 3,
	VARY_EINTR = 1 << 4,
	VARY_WAKEUPS = 1 << 5,
	VARY_JUNK = 1 << 6,
	VARY_STALE_INDEX = 1 << 7,
	VARY_EARLY_POLL = 1 << 8,
	VARY_REPEAT_SCRATCH = 1 << 9,
	VARY_LATE_TABLES = 1 << 10,
};

struct gpu {
	uint32_t gpu_id;
	uint32_t version; /* gfx_target_version */
	uint32_t render_minor;
	uint32_t device_id, revision;
	uint32_t domain, location;
	uint32_t firmware, capability, debug_properties;
	unsigned compute_units, engines; /* over all XCCs */
	unsigned xccs, waves_per_unit, arrays_per_engine;
	unsigned engine_mhz, memory_mhz, memory_bits;
	unsigned sdma_engines, sdma_xgmi_engines, sdma_queues_per_engine;
	uint32_t save_bytes, stack_bytes, debug_bytes; /* of one XCC's context save area */
	uint32_t full_save_bytes; /* what a save can fill; save_bytes, unless the kernel errs */
	uint64_t vram_bytes;	  /* as KFD reports it */
	uint64_t own_bytes;	  /* on the card, or carved out of the RAM */
	uint64_t gtt_bytes;
	uint64_t peers;	     /* bit N: it can map the VRAM of GPU N */
	uint64_t xgmi_peers; /* bit N: copies to and from GPU N belong on an xGMI engine */
	bool is_apu;
	bool vram_is_gtt; /* a request to KFD for VRAM gets GTT */
	bool large_bar;
	bool pcie_atomics;
	bool has_gws;
	bool hidden;	  /* by the device cgroup */
	int render_error; /* what opening its render node gives */
};

struct machine {
	enum kfd_minor kfd_minor;
	int kfd_error;		   /* what opening /dev/kfd gives */
	bool large_pages;	   /* the host's have LARGE_HOST_PAGE bytes */
	bool no_cwsr;		   /* the module parameter cwsr_enable is 0 */
	bool small_save_area;	   /* the kernel takes mistaken_vgpr_bytes */
	bool no_svm;		   /* the kernel lacks CONFIG_HSA_AMD_SVM */
	unsigned held_sdma_queues; /* on each GPU, by another process */
	unsigned node_count, gpu_count;
	uint64_t system_bytes;
	uint64_t ttm_limit;		    /* the module parameter ttm.pages_limit, in bytes */
	uint64_t gtt_limit, resident_limit; /* KFD's own, for all GPUs together */
	struct gpu gpus[MAX_GPUS];

	bool log, skip_kernels;
	unsigned variations;
	uint64_t waived_rules; /* bit N: rule N; the cores keep their own */
	unsigned patience_ms;
	struct isa_options cores; /* with a null stats_path */
	char libraries[PATH_MAX]; /* the folder lib/hsalite */
	char stats_path[PATH_MAX];
	bool counters;
	char counters_page[PATH_MAX]; /* where the HTML goes, or empty */

	bool check;
	bool races;
	bool only_json; /* findings are not printed as text */

	atomic_bool rule_was_broken;
};

static inline uint64_t host_page_of(const struct machine *machine)
{
	return machine->large_pages ? LARGE_HOST_PAGE : PAGE;
}

/* What the CPU can reach of the GPU's own memory. */
static inline uint64_t visible_bytes_of(const struct gpu *gpu)
{
	return gpu->large_bar ? gpu->own_bytes : SMALL_BAR_BYTES;
}

#endif
