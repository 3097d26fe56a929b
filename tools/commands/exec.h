/* What `hsalite exec` lends to `hsalite debug`. For the main thread. */
#ifndef HSALITE_TOOLS_COMMANDS_EXEC_H
#define HSALITE_TOOLS_COMMANDS_EXEC_H

/* Runs the program on hsalite with the debugger inside it. If it returns, it is with the status. */
int exec_with_debugger(char **program);

/* This program's file. The caller frees it. */
char *find_own_path(void);

#endif
