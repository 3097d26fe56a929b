/*
 * The URIs by which debuggers and profilers find a code object's bytes (LLVM, AMDGPUUsage.rst,
 * "Loaded Code Object Path Uniform Resource Identifier"). Each function returns a string to free,
 * or NULL if the host is out of memory. Any thread may call them.
 */
#ifndef HSALITE_RUNTIME_CODE_URI_H
#define HSALITE_RUNTIME_CODE_URI_H

#include <stddef.h>
#include <stdint.h>

/* A size of 0 means the whole file. */
char *uri_of_file(const char *path, uint64_t offset, size_t size);

/* Bytes that belong to the program's own file, or to a library's, are named by that file. */
char *uri_of_memory(const void *bytes, size_t size);

#endif
