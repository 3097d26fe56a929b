/*
 * The list of loaded code objects that a debugger reads, in the form that the dynamic linker uses
 * for libraries. Any thread may call anything; the list has its own lock.
 */
#ifndef HSALITE_RUNTIME_CODE_LINK_MAP_H
#define HSALITE_RUNTIME_CODE_LINK_MAP_H

#include <link.h>

/* A debugger gets its address from the driver. The name is exported because ROCr's is. */
extern struct r_debug _amdgpu_r_debug;

/* The caller has set l_addr and l_name, and keeps the entry until it is removed. */
void link_map_add(struct link_map *entry);
void link_map_remove(struct link_map *entry);

/* Between these two, the list does not change. */
void link_map_lock(void);
void link_map_unlock(void);

/* Fills in _amdgpu_r_debug, and returns it. */
const struct r_debug *link_map_start(void);

#endif
