/*
 * A lease is a descriptor that keeps one buffer alive, in any process and without a daemon. It is
 * an open file description of its own on the exporter's backing file. Its position says where the
 * buffer's record lies, and it holds a lock there. Linux keeps both through dup, fork, exec and
 * sockets, and drops the lock with the last descriptor or mapping. These need no lock.
 */
#ifndef SIM_DRIVER_LEASES_H
#define SIM_DRIVER_LEASES_H

#include <stdbool.h>
#include <stdint.h>

/* Both take open's flags, and give a descriptor or a negated errno. The first is no lease. */
int reopen(int fd, int flags);
int lease_open(int backing_fd, uint64_t record, int flags);

/* False if the descriptor cannot be a lease. Leaves errno alone. */
bool lease_record(int fd, uint64_t *record);

/* Whether any process has a lease. The descriptor must not be one. */
bool lease_exists(int backing_fd, uint64_t record);

#endif
