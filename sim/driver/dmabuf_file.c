/* What a dmabuf's descriptor answers by itself (Linux, drivers/dma-buf/dma-buf.c). */
#include "driver/dmabuf.h"
#include "driver/files.h"
#include "driver/memory.h"

#include <linux/dma-buf.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool is_dmabuf(int fd)
{
	struct record record;

	return !thread_holds_a_lock() && dmabuf_read(fd, &record);
}

void dmabuf_disguise(int fd, struct stat *status)
{
	struct record record;

	if (!S_ISREG(status->st_mode) || status->st_nlink || !dmabuf_read(fd, &record))
		return;
	status->st_size = (off_t)record.size;
	status->st_blocks = (blkcnt_t)(record.size / 512);
	status->st_ino = status->st_ino << 32 ^ record.offset / PAGE;
}

off_t dmabuf_seek(int fd, off_t offset, int whence)
{
	struct record record;

	if (!dmabuf_read(fd, &record) || offset || (whence != SEEK_SET && whence != SEEK_END))
		return refuse(EINVAL, NO_RULE, "a dmabuf seeks only to its start or its end");
	return whence == SEEK_END ? (off_t)record.size : 0;
}

/* Work on KFD's queues leaves no fence on a buffer, so there is never one to wait for. */
int dmabuf_ioctl(unsigned long request, void *argument)
{
	struct dma_buf_sync sync;

	if ((uint32_t)request != DMA_BUF_IOCTL_SYNC)
		return refuse(ENOTTY, NO_RULE, "ioctl 0x%lx of a dmabuf is not modelled", request);
	if (copy_from_user(&sync, (uintptr_t)argument, sizeof(sync)))
		return -EFAULT;
	if ((sync.flags & ~DMA_BUF_SYNC_VALID_FLAGS_MASK) || !(sync.flags & DMA_BUF_SYNC_RW))
		return refuse(EINVAL, NO_RULE, "a dmabuf is synchronised for reading or writing");
	return 0;
}

int dmabuf_mmap(struct mmap_call *call)
{
	/* A process that has not used the driver has no objects, and no lock was taken. */
	struct object *object = thread_holds_a_lock() ? dmabuf_object(call->fd) : NULL;
	uint64_t offset = call->offset;
	struct record record;
	int error;

	if (!dmabuf_read(call->fd, &record) || offset > record.size ||
	    call->size > record.size - offset)
		return refuse(EINVAL, RULE_MMAP_FILE,
			      "%zu bytes from offset " HEX " are not all in the dmabuf", call->size,
			      offset);
	error = check_cpu_mapping(call, record.gpu_index, record.gem_flags,
				  record.kind == ALLOC_VRAM &&
					  !(object && object->moved_to_system));
	call->offset += (off_t)record.offset;
	call->memory = object ? object->memory : NULL;
	return error;
}
