/* How `hsalite debug` tells its module which process to debug. */
#ifndef HSALITE_TOOLS_DEBUGGER_LAUNCH_H
#define HSALITE_TOOLS_DEBUGGER_LAUNCH_H

#define DEBUGGER_MODULE "libhsalite-debugger.so"

/* Holds a process id, so that the children, which inherit it and the module, are left alone. */
#define DEBUGGED_PROCESS_VARIABLE "HSALITE_DEBUGGER"

/* Set when that process is `hsalite run`. */
#define ONE_FILE_VARIABLE "HSALITE_DEBUGGER_ONE_FILE"

/* The path of a core file, which is then debugged in place of the process. */
#define CORE_FILE_VARIABLE "HSALITE_DEBUGGER_CORE"

/* The files of -x, the last one first, each with a line break after it. */
#define SCRIPTS_VARIABLE "HSALITE_DEBUGGER_SCRIPTS"

#endif
