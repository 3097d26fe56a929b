/*
 * Reads the runtime's list of code objects as a debugger would ("Loaded Code Object Path Uniform
 * Resource Identifier" in LLVM's AMDGPUUsage.rst). For any thread. The runtime may change the list
 * meanwhile, so no pointer in it is trusted.
 */
#ifndef SIM_PROGRAM_LIST_H
#define SIM_PROGRAM_LIST_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct listed_code {
	uint64_t load_delta;
	char uri[3 * PATH_MAX];
};

/* The entry that was loaded closest below the address. False if there is none. */
bool list_find(uint64_t r_debug, uint64_t address, struct listed_code *found);

struct file_bytes {
	void *start; /* private and writable, or NULL if they cannot be had */
	size_t size;
};

struct file_bytes bytes_of_uri(const char *uri);
struct file_bytes bytes_of_file(const char *path);

/* Copies the program's memory. False, and no crash, if the CPU cannot read all of it. */
bool peek(uint64_t address, void *to, size_t size);

#endif
