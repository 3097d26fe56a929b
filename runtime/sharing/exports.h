/*
 * What this process offers to others through IPC handles. A dmabuf can cross only a socket, so a
 * thread answers on one from the first offer on, and a handle says where to ask and what for.
 *
 * Any thread may call anything. The first two may be called under any lock above LOCK_EXPORTS.
 */
#ifndef HSALITE_RUNTIME_SHARING_EXPORTS_H
#define HSALITE_RUNTIME_SHARING_EXPORTS_H

#include <hsa/hsa_ext_amd.h>

/* What an importer learns, with the dmabuf. */
struct offer {
	uint64_t offset, size;
	uint32_t grain;
	uint16_t is_signal;
	uint16_t is_vram; /* which the driver may not tell, since an APU takes it from GTT */
};

/*
 * The buffer must last until the offer is withdrawn. Offering an address again gives the same
 * handle, and then it is not new.
 */
hsa_status_t export_offer(const void *address, uint64_t driver_handle, const struct offer *offer,
			  hsa_amd_ipc_memory_t *handle, bool *is_new);

/* Takes an address that is not on offer too. */
void export_withdraw(const void *address);

/* Asks the exporter. The caller closes the dmabuf. */
hsa_status_t export_fetch(const hsa_amd_ipc_memory_t *handle, bool is_signal, struct offer *offer,
			  int *dmabuf);

#endif
