/* What the doctor can see without starting the runtime: the driver, limits, variables and cards. */
#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kfd/device.h"
#include "kfd/driver.h"
#include "kfd/sysfs.h"
#include "kfd/topology.h"
#include "tools/doctor/doctor.h"
#include "tools/report.h"

#define MODULE "/sys/module/amdgpu"
#define OVERRIDE_FOR_NODE "HSA_OVERRIDE_GFX_VERSION_"
#define KFD_MINOR_WITH_DEBUGGER 13    /* Linux, include/uapi/linux/kfd_ioctl.h */
#define KFD_HAS_TRAP_DEBUG (1U << 15) /* Linux, include/uapi/linux/kfd_sysfs.h */

/* Linux, include/linux/pci_ids.h. */
#define PCI_VENDOR_AMD_GPUS 0x1002
#define PCI_BASE_CLASS_DISPLAY 0x03
#define PCI_BASE_CLASS_ACCELERATOR 0x12

static struct escaped first_line(const char *text)
{
	return escape_bytes(text, strcspn(text, "\n"));
}

void examine_versions(void)
{
	struct utsname system;

	uname(&system);
	find(FINE, "versions", "hsalite %s on Linux %s, %s", hsalite_version(),
	     escape(system.release).text, escape(system.machine).text);
	if (is_simulated())
		find(NOTE, "versions",
		     "the driver and the GPUs are simulated\nRun it without hsalite-sim to examine "
		     "this machine's own");
}

static void examine_module(void)
{
	struct sysfs_text file;

	if (access(MODULE, F_OK) != 0)
		find(WARNING, "driver",
		     "the amdgpu driver is not loaded\nIf the machine has an AMD GPU, run `sudo "
		     "modprobe amdgpu`, and take any nomodeset off the kernel's command line");
	else if (sysfs_read(&file, MODULE "/version") == 0) /* only AMD's own package has one */
		find(FINE, "driver", "AMD's amdgpu driver %s is loaded",
		     first_line(file.text).text);
	else
		find(FINE, "driver", "the kernel's amdgpu driver is loaded");
	if (!kfd_has_cwsr())
		find(WARNING, "driver",
		     "the driver does not save and restore waves, so there is no debugging, and a "
		     "kernel that runs for long can make it reset the GPU\nTake amdgpu.cwsr_enable=0 off the kernel's command line, or out of "
		     "/etc/modprobe.d");
}

/* A group that has been joined counts only from the next login. */
static void examine_groups(void)
{
	const struct passwd *user = getpwuid(geteuid());
	const struct group *group;
	struct stat file;

	if (!user || stat(KFD_PATH, &file) != 0 || group_member(file.st_gid))
		return;
	group = getgrgid(file.st_gid);
	for (char **member = group ? group->gr_mem : NULL; member && *member; member++)
		if (!strcmp(*member, user->pw_name))
			find(NOTE, "permissions",
			     "you are in the group %s, but this session is older than that\nLog out "
			     "and in again",
			     escape(group->gr_name).text);
	if (!group)
		find(NOTE, "permissions",
		     KFD_PATH " belongs to group %u, which has no name here\nStart the container "
			      "with --group-add %u",
		     file.st_gid, file.st_gid);
}

bool examine_driver(void)
{
	examine_module();

	int error = kfd_connect();

	if (!error) {
		find(FINE, "driver", KFD_PATH " opens, and has interface 1.%u",
		     kfd_minor_version());
		error = kfd_topology_read();
	}
	if (error)
		find(PROBLEM, error == -EACCES || error == -EPERM ? "permissions" : "driver",
		     "%s%s", kfd_error(), error == -ENOENT ? "\n" SIMULATOR_HINT : "");
	if (error == -EACCES)
		examine_groups();
	return !error;
}

void examine_limits(void)
{
	struct sysfs_text file;
	struct rlimit limit;

	if (access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0)
		find(NOTE, "limits",
		     "this is a container, which sees only the GPUs that it was given\nStart it with "
		     "--device /dev/kfd --device /dev/dri to give it all");
	if ((sysfs_read(&file, "/sys/fs/cgroup/memory.max") == 0) && file.text[0] != 'm')
		find(NOTE, "limits",
		     "a cgroup limits memory to %s, and host buffers for the GPU count\nRaise it if "
		     "large allocations fail (docker run --memory)",
		     size_text(strtoull(file.text, NULL, 10)).text);
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		find(WARNING, "limits",
		     "the address space is limited to %s, and VRAM takes addresses too\nRun `ulimit -v "
		     "unlimited`",
		     size_text(limit.rlim_cur).text);
}

/*
 * The variables that have an effect, by the start of their "NAME=". Those of AMD's runtime that
 * have none are named by a warning of hsa_init, which becomes a finding too.
 */
static const struct {
	const char *prefix;
	enum level level;
	const char *effect;
} variables[] = {
	{ "ROCR_VISIBLE_DEVICES=", NOTE, "hides the GPUs that it does not list" },
	{ "HIP_VISIBLE_DEVICES=", NOTE, "hides GPUs from HIP programs, though not from hsalite" },
	{ "CUDA_VISIBLE_DEVICES=", NOTE, "hides AMD GPUs from HIP programs too" },
	{ "GPU_DEVICE_ORDINAL=", NOTE, "hides GPUs from HIP and OpenCL programs" },
	{ "HSA_OVERRIDE_GFX_VERSION", NOTE, "lets a GPU take another's code, where that is safe" },
	{ "HSA_XNACK=", NOTE, "decides which code fits a gfx9 GPU" },
	{ "HSA_ENABLE_SDMA=", NOTE, "decides whether copy engines are used" },
	{ "HSA_ENABLE_INTERRUPT=", NOTE, "decides whether waits sleep or spin" },
	{ "HSA_FORCE_FINE_GRAIN_PCIE=", NOTE, "decides whether fine-grained VRAM is offered" },
	{ "HSA_CU_MASK=", NOTE, "keeps kernels off the CUs that it does not list" },
	{ "HSA_CU_MASK_SKIP_INIT=", NOTE, "decides whether HSA_CU_MASK holds for a new queue" },
	{ "HSA_USE_SVM=", NOTE, "decides whether locked memory keeps its address on the GPUs" },
	{ "HSA_SCRATCH_SINGLE_LIMIT=", NOTE, "decides how much scratch a queue may keep" },
	{ "HSA_NO_SCRATCH_RECLAIM=", NOTE, "decides whether large scratch is given back" },
	{ "HSA_NO_SCRATCH_THREAD_LIMITER=", NOTE, "decides whether a lack of scratch is an error" },
	{ "HSA_COREDUMP_PATTERN=", NOTE, "names the core file that a trap or a fault leaves" },
	{ "HSA_DISABLE_COREDUMP_ON_EXCEPTION=", NOTE, "decides whether a trap leaves a core file" },
	{ "HSA_ENABLE_LIGHTWEIGHT_COREDUMP=", NOTE, "decides whether core files have buffers" },
	{ "HSALITE_CORE=", NOTE, "asks for a core file, and so keeps the driver in debug mode" },
	{ "HSALITE_STRICT=", NOTE,
	  "decides whether code with host calls loads without PCIe atomics" },
	{ "HSALITE_FORCE_HOSTCALL=", NOTE, "decides whether host calls are tried without atomics" },
	{ "HSALITE_HOSTCALL_WARNING=", NOTE, "decides whether missing PCIe atomics are warned of" },
	{ "HSA_DISABLE_FRAGMENT_ALLOCATOR=", NOTE,
	  "decides whether small allocations share driver buffers" },
	{ "HSALITE_BUFFER_CACHE=", NOTE, "decides whether small allocations share driver buffers" },
};

/* The runtime ignores an override for a node that is no GPU, and says so itself. */
static bool is_override_for_no_gpu(const char *entry)
{
	char name[48];

	if (strncmp(entry, OVERRIDE_FOR_NODE, strlen(OVERRIDE_FOR_NODE)) != 0)
		return false;
	for (size_t i = 0; i < kfd_node_count(); i++) {
		const struct kfd_node *node = kfd_node_at(i);

		snprintf(name, sizeof(name), OVERRIDE_FOR_NODE "%u=", node->number);
		if (node->gpu_id && !strncmp(entry, name, strlen(name)))
			return false;
	}
	return true;
}

void examine_variables(void)
{
	bool is_any_set = false;

	for (char **entry = environ; *entry; entry++)
		for (size_t i = 0; i < COUNT_OF(variables); i++) {
			if (strncmp(*entry, variables[i].prefix, strlen(variables[i].prefix)) !=
				    0 ||
			    is_override_for_no_gpu(*entry))
				continue;
			find(variables[i].level, "variables",
			     "%s %s\nUnless you mean it, run `unset %s`", escape(*entry).text,
			     variables[i].effect, escape_bytes(*entry, strcspn(*entry, "=")).text);
			is_any_set = true;
			break;
		}
	if (!is_any_set)
		find(FINE, "variables", "no variable hides a GPU or changes how it is used");
}

static unsigned long read_pci_number(const char *address, const char *name)
{
	struct sysfs_text file;

	sysfs_read(&file, PCI_DEVICES "/%s/%s", address, name);
	return strtoul(file.text, NULL, 16);
}

static int is_amd_gpu(const struct dirent *entry)
{
	if (read_pci_number(entry->d_name, "vendor") != PCI_VENDOR_AMD_GPUS)
		return false;

	unsigned long class = read_pci_number(entry->d_name, "class") >> 16;

	return class == PCI_BASE_CLASS_DISPLAY || class == PCI_BASE_CLASS_ACCELERATOR;
}

/* A node that is hidden from us could be any card. */
static bool may_be_listed(const char *address)
{
	for (size_t i = 0; i < kfd_node_count(); i++) {
		const struct kfd_node *node = kfd_node_at(i);

		if (node->read_error ||
		    (node->gpu_id &&
		     !strcmp(pci_address(node->pci_domain, node->pci_location).text, address)))
			return true;
	}
	return false;
}

static void examine_unlisted_card(const char *address)
{
	struct pci_verdict verdict = find_atomics_blocker(address);
	struct sysfs_text file;

	sysfs_read(&file, PCI_DEVICES "/%s/uevent", address);

	const char *driver = strstr(file.text, "DRIVER=");
	struct escaped name = first_line(driver ? driver + strlen("DRIVER=") : "no driver");

	if (strcmp(name.text, "amdgpu") != 0)
		find(WARNING, "gpus",
		     "the AMD GPU at %s is bound to %s\nGive it to amdgpu; `sudo dmesg | grep amdgpu` "
		     "tells of missing firmware",
		     address, name.text);
	else if (verdict.is_blocked)
		find(WARNING, "gpus",
		     "the driver does not offer the GPU at %s, as it does not with some cards that lack "
		     "PCIe atomics, and %s",
		     address, verdict.text);
	else
		find(WARNING, "gpus",
		     "the driver does not offer the GPU at %s\nLook for its reason with `sudo dmesg | "
		     "grep -i kfd`",
		     address);
}

void examine_unlisted_cards(void)
{
	struct dirent **cards;
	int count = scandir(PCI_DEVICES, &cards, is_amd_gpu, alphasort);

	for (int i = 0; i < count; i++) {
		if (!may_be_listed(cards[i]->d_name))
			examine_unlisted_card(cards[i]->d_name);
		free(cards[i]);
	}
	if (count >= 0)
		free(cards);
}

void examine_debug_support(const char *label, uint32_t node)
{
	uint32_t capability = kfd_node_at(node)->capability;
	const struct processor *processor = supported_processor(kfd_node_at(node)->version);
	const char *silence = processor && processor->runs_with_traps_off
				      ? ", and a wave that traps is not reported"
				      : "";

	if (!kfd_has_cwsr()) /* which has a finding of its own */
		return;
	if (kfd_minor_version() < KFD_MINOR_WITH_DEBUGGER)
		find(NOTE, "debugging",
		     "%s: this driver has no interface for debuggers%s\nUse Linux 6.5 or newer",
		     label, silence);
	else if (!(capability & KFD_HAS_TRAP_DEBUG))
		find(NOTE, "debugging",
		     "%s: the driver offers no debugging on it\nDebug on the simulator instead",
		     label);
	else if (!(capability & KFD_HAS_DEBUG_FIRMWARE))
		find(NOTE, "debugging",
		     "%s: its firmware has no interface for debuggers%s\nUpdate the distribution's firmware "
		     "package, though none helps a gfx1035. To debug on another GPU, leave this one out of ROCR_VISIBLE_DEVICES",
		     label, silence);
	else
		find(FINE, "debugging", "%s: the driver and the firmware support debugging", label);
}
