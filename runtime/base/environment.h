/*
 * Reads one environment variable as users really type it. Spaces and quotes around a value are
 * ignored, and a value that makes no sense is reported. For hsa_init, under its lock.
 */
#ifndef HSALITE_RUNTIME_BASE_ENVIRONMENT_H
#define HSALITE_RUNTIME_BASE_ENVIRONMENT_H

#include <stddef.h>

/* Quotes survive in a Docker env file or a systemd unit, and a CR in a script from Windows. */
#define VALUE_PADDING " \t\r\n\v\f\"'"

struct value {
	char text[64]; /* anything longer is cut, and so makes no sense */
};

struct value trim_value(const char *text, size_t length);

/* An unset variable reads as an empty one. */
struct value read_variable(const char *name);

/* Gives 0 or 1 for one of the words for a switch, and else -1. */
int parse_switch(const char *text);
int read_switch(const char *name, int fallback);

/* Bytes, or with K, M or G after the number, KiB, MiB or GiB. */
size_t read_size(const char *name, size_t fallback, size_t least, size_t most);

/* Gives NULL if there is none. */
const char *read_path(const char *name);

#endif
