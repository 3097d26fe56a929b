/* One wave's access as a figure of HTML, drawn in SVG. For the command's one thread. */
#ifndef SIM_COUNTERS_REPORT_PICTURE_H
#define SIM_COUNTERS_REPORT_PICTURE_H

#include "counters/profile.h"

#include <stdio.h>

/* The lanes lie in a row, and a line leads from each to its segment of memory or its bank. */
void draw_access(FILE *out, const struct profile *profile, const struct sample *sample);

#endif
