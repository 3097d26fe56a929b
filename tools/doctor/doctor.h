/* The parts of `hsalite doctor`, which share one list of findings. For the main thread. */
#ifndef HSALITE_TOOLS_DOCTOR_DOCTOR_H
#define HSALITE_TOOLS_DOCTOR_DOCTOR_H

#include "tools/command.h"
#include "tools/gpus.h"

/* findings.c */

enum level {
	FINE,
	NOTE,	 /* worth knowing */
	WARNING, /* something will not work */
	PROBLEM, /* kernels cannot run, on one GPU or on all */
};

/* Findings are then printed as they are made, so that a hang shows where it is. */
void findings_show_as_text(void);

/*
 * Adds a finding: what is so and then, after a line break, what to do. Only one that is FINE has no
 * second line. The caller escapes what it puts in.
 */
PRINTF_LIKE(3) void find(enum level level, const char *topic, const char *format, ...);
void find_failure(enum level level, const char *topic, const hsalite_failure *failure);

void findings_print(FILE *stream);
void findings_report(void);
void findings_free(void);

/* system.c: what can be seen without starting the runtime. */

void examine_versions(void);
bool examine_driver(void); /* false if there is no way in */
void examine_limits(void);
void examine_variables(void);
void examine_unlisted_cards(void);
void examine_debug_support(const char *label, uint32_t node);

/* pci.c */

#define PCI_DEVICES "/sys/bus/pci/devices"

struct pci_verdict {
	bool is_blocked;
	char text[512]; /* what blocks atomics, or why that is not known; then a line break and a
			   remedy */
};

struct pci_verdict find_atomics_blocker(const char *address);

/* launch.c */

/* Has a child process run kernels on a GPU. Its steps and messages go to the log. */
bool examine_launch(size_t index, uint64_t timeout_ns, int log_fd);

/* Without a usable GPU there is nothing to find, but the log should show how far a start gets. */
void log_failed_start(uint64_t timeout_ns, int log_fd);

/* The child's side, which is `hsalite doctor --launch INDEX`. */
int try_launch(uint32_t index);

/* save.c */

/* Makes the folder, which must be new or empty, and returns a descriptor for the log in it. */
int start_saved_report(const char *folder);
void finish_saved_report(const char *folder);

#endif
