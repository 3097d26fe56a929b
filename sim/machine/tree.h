/*
 * The temporary directory that stands for the simulated machine's root. For the command's one
 * thread. Paths are absolute, as the program will name them, and are given as printf formats.
 * Missing directories are made on the way. The first failure is kept for tree_error.
 */
#ifndef SIM_MACHINE_TREE_H
#define SIM_MACHINE_TREE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define PATH_FORMAT(n) __attribute__((format(printf, n, (n) + 1)))

/* Returns the real path of the root, or NULL. */
const char *tree_create(void);
void tree_remove(void);

/* The errno of the first step that failed, or 0. */
int tree_error(void);

PATH_FORMAT(1) void tree_directory(const char *format, ...);
PATH_FORMAT(2) void tree_text(const char *text, const char *format, ...);
PATH_FORMAT(2) void tree_link(const char *target, const char *format, ...);

/* In decimal, as one line. */
void tree_number(uint64_t number, const char *folder, const char *name);

/* Without data, the file is a hole of that size. */
PATH_FORMAT(4) void tree_file(const void *data, size_t size, mode_t mode, const char *format, ...);

#endif
