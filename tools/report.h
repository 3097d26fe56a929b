/*
 * A report on standard output, written once and printed either as indented text or as JSON.
 *
 * Each item has a key for JSON and a label for text. One without a label is left out of the text;
 * one inside a list has no key. Values are escaped for the form in use. For the main thread.
 */
#ifndef HSALITE_TOOLS_REPORT_H
#define HSALITE_TOOLS_REPORT_H

#include "tools/command.h"

void report_begin(bool as_json);
void report_end(void);

/* A heading is a line of the text, and what follows it is indented up to report_close(). */
void report_open_object(const char *key, const char *heading);
void report_open_list(const char *key, const char *heading);
void report_close(void);

void report_text(const char *key, const char *label, const char *value);
void report_number(const char *key, const char *label, uint64_t value);
void report_hex(const char *key, const char *label, uint64_t value); /* decimal in JSON */
void report_flag(const char *key, const char *label, bool value);
void report_size(const char *key, const char *label, uint64_t bytes);

/* For JSON only. */
void report_signed(const char *key, int64_t value);
void report_real(const char *key, double value);

/* For the text only: an indented line, or a part of one. The caller escapes what it puts in. */
PRINTF_LIKE(1) void report_line(const char *format, ...);
PRINTF_LIKE(1) void report_words(const char *format, ...);
void report_gap(void);

struct size_text {
	char text[32];
};

/* Such as "15.98 GiB" or "12 bytes". */
struct size_text size_text(uint64_t bytes);

#endif
