/* How `hsalite debug` tells its module which process to debug. */
#ifndef HSALITE_TOOLS_DEBUGGER_LAUNCH_H
#define HSALITE_TOOLS_DEBUGGER_LAUNCH_H

#define DEBUGGER_MODULE "libhsalite-debugger.so"

/* Holds a process id, so that the children, which inherit it and the module, are left alone. */
#define DEBUGGED_PROCESS_VARIABLE "HSALITE_DEBUGGER"

/* Set when that process is `hsalite run`. */
#define ONE_FILE_VARIABLE "HSALITE_DEBUGGER_ONE_FILE"

#endif
