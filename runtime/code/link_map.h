/*
 * The list of loaded code objects that a debugger reads, in the form that the dynamic linker uses
 * for libraries. Any thread may call anything.
 */
#ifndef HSALITE_RUNTIME_CODE_LINK_MAP_H
#define HSALITE_RUNTIME_CODE_LINK_MAP_H

#include <link.h>

/* A debugger gets its address from the driver. The name is exported because ROCr's is. */
extern struct r_debug _amdgpu_r_debug;

/* Between these two, the list does not change, and no loaded code is destroyed. */
void link_map_lock(void);
void link_map_unlock(void);

/*
 * With that lock held. The caller has set l_addr and l_name, and keeps the entry until it is
 * removed. Adding returns how many entries the process has ever added.
 */
uint64_t link_map_add(struct link_map *entry);
void link_map_remove(struct link_map *entry);

/* Fills in _amdgpu_r_debug, and returns it. */
const struct r_debug *link_map_start(void);

#endif
