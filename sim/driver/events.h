/* Events, and the interrupts that set them. Locking is as driver/process.h says. */
#ifndef SIM_DRIVER_EVENTS_H
#define SIM_DRIVER_EVENTS_H

#include "driver/process.h"

/* events.c. The wait drops the driver lock while it sleeps. */
int create_event(struct create_event_args *args);
int destroy_event(struct id_args *args);
int set_event(struct id_args *args);
int reset_event(struct id_args *args);
int wait_events(struct wait_args *args);

/* Sets the events whose slots the GPU has written. The id is only a hint. */
void events_interrupt(uint32_t id);

/* Sets every memory event, or every hardware event. False if there is none to tell. */
bool events_report(uint32_t type, const struct event_data *report);

struct interrupt {
	enum {
		INTERRUPT_SIGNAL,   /* value: an event id */
		INTERRUPT_SPURIOUS, /* likewise */
		INTERRUPT_WAVE,	    /* value: the M0 of a privileged wave */
		INTERRUPT_FAULT,    /* value: an address */
	} kind;
	struct device *device;
	uint64_t value;
	enum isa_access access;
	unsigned queue_id;

	struct interrupt *next;
	uint64_t due;
};

/* interrupts.c: posting needs no lock, and the scheduler's thread handles what is posted. */
void interrupt_post(struct interrupt interrupt);

/* False if there was nothing to do. */
bool interrupts_handle(void);

/* Writes a queue's error word and sets its event. False if its save area names none. */
bool tell_runtime(const struct queue *queue, uint64_t mask);

/* Tells the debugger of a queue's exceptions, or else the runtime. False if neither has asked. */
bool report_exceptions(struct queue *queue, uint64_t mask);

/* Stops the process's queues on the GPU for good. False if there is no memory event to tell. */
bool evict_for_fault(struct device *device, const struct fault_data *fault);

/* A page fault of the queue's packet processor, which goes no further. */
void report_queue_fault(const struct queue *queue, uint64_t address, enum isa_access access);

#endif
