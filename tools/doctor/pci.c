/*
 * Finds the PCIe port that keeps a GPU's atomic operations from reaching the host. The rules are
 * those by which Linux decides (drivers/pci/pci.c, pci_enable_atomic_ops_to_root): each switch port
 * on the way must route them, and the root port must complete both the 32-bit and the 64-bit ones.
 */
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/doctor/doctor.h"

#define COMPLETER (PCI_EXP_DEVCAP2_ATOMIC_COMP32 | PCI_EXP_DEVCAP2_ATOMIC_COMP64)
#define MAX_CAPABILITIES 48 /* all that fit; the list of a broken device may be a loop */
#define MOVE_CARD "Move the card to a slot that is wired straight to a CPU with PCIe atomics"

struct port {
	bool is_readable; /* only root gets more than the header */
	bool is_express;
	unsigned type;
	unsigned capabilities, control; /* the registers DevCap2 and DevCtl2 */
};

static unsigned word_at(const uint8_t *config, unsigned offset)
{
	return config[offset] | config[offset + 1] << 8;
}

static struct port read_port(const char *path)
{
	/* With room for the registers of a capability that claims to start at the very end. */
	uint8_t config[2 * PCI_CFG_SPACE_SIZE] = { 0 };
	char *file = new_text("%s/config", path);
	int fd = open(file, O_RDONLY | O_CLOEXEC);
	struct port port = { .is_readable = fd >= 0 && read(fd, config, PCI_CFG_SPACE_SIZE) ==
							       PCI_CFG_SPACE_SIZE };
	unsigned at = config[PCI_CAPABILITY_LIST] & ~3U;

	free(file);
	if (fd >= 0)
		close(fd);
	for (int i = 0; i < MAX_CAPABILITIES && at && config[at] != PCI_CAP_ID_EXP; i++)
		at = config[at + PCI_CAP_LIST_NEXT] & ~3U;
	port.is_express = at && config[at] == PCI_CAP_ID_EXP;

	unsigned flags = word_at(config, at + PCI_EXP_FLAGS);

	port.type = (flags & PCI_EXP_FLAGS_TYPE) >> 4;
	if ((flags & PCI_EXP_FLAGS_VERS) >= 2) { /* the first version lacks these registers */
		port.capabilities = word_at(config, at + PCI_EXP_DEVCAP2);
		port.control = word_at(config, at + PCI_EXP_DEVCTL2);
	}
	return port;
}

static void blame(struct pci_verdict *verdict, const char *kind, const char *name, const char *why)
{
	verdict->is_blocked = true;
	snprintf(verdict->text, sizeof(verdict->text), "%s %.40s %s", kind, name, why);
}

/* Returns true if the port settles the matter. */
static bool judge(const char *path, const char *name, struct pci_verdict *verdict)
{
	struct port port = read_port(path);
	bool is_root = port.type == PCI_EXP_TYPE_ROOT_PORT;

	if (!port.is_readable)
		strcpy(verdict->text,
		       "only root can read which port blocks them\nRun `sudo hsalite "
		       "doctor`");
	else if (!port.is_express)
		blame(verdict, "bridge", name, "is plain PCI, which has none\n" MOVE_CARD);
	else if (is_root && (port.capabilities & COMPLETER) != COMPLETER)
		blame(verdict, "root port", name, "cannot complete them\n" MOVE_CARD);
	else if (is_root)
		strcpy(verdict->text,
		       "every port on the way supports them, yet the driver has not "
		       "enabled them\nLook for its reason with `sudo dmesg | grep -i "
		       "atomic`");
	else if (!(port.capabilities & PCI_EXP_DEVCAP2_ATOMIC_ROUTE))
		blame(verdict, "switch port", name, "does not route them\n" MOVE_CARD);
	else if (port.type == PCI_EXP_TYPE_UPSTREAM &&
		 port.control & PCI_EXP_DEVCTL2_ATOMIC_EGRESS_BLOCK)
		blame(verdict, "switch port", name,
		      "is set to block them\nLook for a BIOS setting named AtomicOp egress blocking");
	else
		return false;
	return true;
}

/* Cuts a path in sysfs to its parent's, and returns that one's name if it is a PCI function. */
static const char *go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash)
		*slash = '\0';
	slash = strrchr(path, '/');
	return slash && strchr(slash, ':') && strchr(slash, '.') ? slash + 1 : NULL;
}

struct pci_verdict find_atomics_blocker(const char *address)
{
	struct pci_verdict verdict = {
		.text = "no root port is visible above it, as in a virtual machine\nAttach it to a "
			"PCIe root port that has atomics",
	};
	char *link = new_text(PCI_DEVICES "/%s", address);
	char *path = realpath(link, NULL);
	const char *name;

	while (path && (name = go_up(path)) && !judge(path, name, &verdict))
		continue;
	free(path);
	free(link);
	return verdict;
}
