/*
 * The driver's debug interface, as a process uses it on itself, and the call that makes a stopped
 * queue's save area readable without it. The caller serialises the calls on one queue, and all of
 * the others.
 */
#ifndef HSALITE_KFD_DEBUG_H
#define HSALITE_KFD_DEBUG_H

#include "kfd/queue.h"

/* A code's bit in every mask (Linux, kfd_ioctl.h, enum kfd_dbg_trap_exception_code). */
#define KFD_EXCEPTION(code) (UINT64_C(1) << ((code) - 1))
#define KFD_WAVE_ABORT KFD_EXCEPTION(1)
#define KFD_WAVE_TRAP KFD_EXCEPTION(2)
#define KFD_WAVE_MATH_ERROR KFD_EXCEPTION(3)
#define KFD_WAVE_ILLEGAL_INSTRUCTION KFD_EXCEPTION(4)
#define KFD_WAVE_MEMORY_VIOLATION KFD_EXCEPTION(5)
#define KFD_WAVE_APERTURE_VIOLATION KFD_EXCEPTION(6)
#define KFD_WAVE_EXCEPTIONS (KFD_EXCEPTION(7) - 1)
#define KFD_PACKET_DIM_INVALID KFD_EXCEPTION(16)
#define KFD_PACKET_GROUP_SEGMENT_SIZE_INVALID KFD_EXCEPTION(17)
#define KFD_PACKET_CODE_INVALID KFD_EXCEPTION(18)
#define KFD_PACKET_UNSUPPORTED KFD_EXCEPTION(20)
#define KFD_PACKET_WORK_GROUP_SIZE_INVALID KFD_EXCEPTION(21)
#define KFD_PACKET_REGISTER_INVALID KFD_EXCEPTION(22)
#define KFD_PACKET_VENDOR_UNSUPPORTED KFD_EXCEPTION(23)
#define KFD_QUEUE_IS_NEW KFD_EXCEPTION(31)
#define KFD_PAGE_FAULT KFD_EXCEPTION(33)

/* Fills in the save area's headers, for a queue that is unscheduled or evicted. */
int kfd_queue_describe_waves(const struct kfd_queue *queue);

/* Asks the same, and gives true only if it is sure. */
bool kfd_queue_has_no_waves(const struct kfd_queue *queue);

/*
 * From now on, exceptions of waves and page faults wait for us, and each writes a byte to the
 * descriptor. Disabling resumes every queue and clears the watches.
 */
int kfd_debug_enable(int descriptor);
void kfd_debug_disable(void);

/* Debug mode in which every exception still goes to the runtime. */
int kfd_debug_enable_unheard(void);

/* Any thread may ask, at any time. */
bool kfd_debug_is_enabled(void);

/* A page fault has no queue. */
struct kfd_debug_event {
	uint64_t exceptions;
	uint32_t gpu_id, queue_id;
};

/* Gives -EAGAIN if there is none. A new queue cannot be suspended until its event is taken. */
int kfd_debug_take_event(struct kfd_debug_event *event);

/* Hands exceptions to the runtime, as if there had been no debugger. */
int kfd_debug_forward(const struct kfd_debug_event *event);

/* Suspending also fills in the headers. The id of a queue that fails is changed. */
int kfd_debug_suspend(uint32_t *queue_ids, uint32_t count);
int kfd_debug_resume(uint32_t queue_id);

enum kfd_watch_mode {
	KFD_WATCH_READS = 0,
	KFD_WATCH_WRITES = 1,
	KFD_WATCH_ALL = 3,
};

#define KFD_WATCHES 4
#define KFD_LARGEST_WATCH (UINT64_C(1) << 30)

/* An aligned block whose size is a power of two. Only waves that start later heed it unaided. */
int kfd_debug_watch(const struct kfd_device *device, uint64_t address, uint64_t size,
		    enum kfd_watch_mode mode, uint32_t *id);
void kfd_debug_unwatch(const struct kfd_device *device, uint32_t id);

#endif
