/* What `hsalite exec` and the modules that it preloads have to agree on. */
#ifndef HSALITE_TOOLS_EXEC_WATCH_H
#define HSALITE_TOOLS_EXEC_WATCH_H

#define WATCH_MODULE "libhsalite-watch.so" /* it lies beside our runtime */
#define GUARD_MODULE "libhsalite-guard.so" /* likewise */
#define RUNTIME_STEM "libhsa-runtime64"
#define RUNTIME_NAME RUNTIME_STEM ".so"
#define RUNTIME_SONAME RUNTIME_NAME ".1"

#endif
