/* Says where in its source a wave was when its kernel failed. For the main thread. */
#ifndef HSALITE_TOOLS_BACKTRACE_H
#define HSALITE_TOOLS_BACKTRACE_H

#include <hsalite/source.h>

/* The frames, if there are several, and then the user's own line. Nothing for no frames. */
void tell_backtrace(hsalite_stop_reason reason, const hsalite_backtrace *backtrace);

#endif
