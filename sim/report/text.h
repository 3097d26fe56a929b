/* Prints text that came from a file, so that it stays text. For any thread, and the command too. */
#ifndef SIM_REPORT_TEXT_H
#define SIM_REPORT_TEXT_H

#include <stdio.h>

/* For a terminal: control characters, and bytes that are no UTF-8, become \xNN. */
void print_plain(FILE *out, const char *text);

/* With its quotes. Bytes that are no UTF-8 become U+FFFD. */
void print_json_string(FILE *out, const char *text);

#endif
