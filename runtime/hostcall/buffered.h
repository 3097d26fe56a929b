/*
 * Buffered printf: HIP's with -mprintf-kind=buffered, and OpenCL's. Lanes append records to a
 * buffer and the host prints them afterwards, so nothing needs an atomic to cross the bus.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_BUFFERED_H
#define HSALITE_RUNTIME_HOSTCALL_BUFFERED_H

#include "runtime/hostcall/services.h"

/* What the buffer holds where no lane has written. Its first byte ends a string. */
#define UNWRITTEN_WORD 0x9e5bc700U

/* The length of the longest record, as far as the formats tell. */
size_t buffered_longest_record(const struct metadata *formats);

/* Empties the buffer and gives it to a dispatch. With the services' lock held. */
hsa_status_t buffered_prepare(hsalite_services *services, const struct metadata *formats);

/* Prints what the buffer holds. Only once that dispatch has ended. */
hsa_status_t buffered_print(hsalite_services *services, const struct metadata *formats);

/* Its second half, which needs no GPU and trusts no record. There must be at least one format. */
hsa_status_t buffered_print_records(hsalite_services *services, const struct metadata *formats,
				    const char *records, size_t used);

#endif
