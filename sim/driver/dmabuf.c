/* Exports objects as dmabufs, and finds the object behind one, whichever process made it. */
#include "driver/dmabuf.h"

#include "driver/leases.h"
#include "driver/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RECORD_MAGIC 0x667562616d64736dULL

/* The backing file of another process. A real import takes no descriptor, so all share one. */
struct exporter {
	struct exporter *next;
	ino_t inode;
	int fd;
	unsigned imports;
};

struct share {
	uint64_t record;	   /* its offset in the file */
	ino_t inode;		   /* of the file */
	struct exporter *exporter; /* NULL if the file is this process's */
	struct memory page;	   /* that holds the record, in that case */
};

/* The hook of fstat gives each dmabuf an inode of its own. */
static ino_t real_inode(int fd)
{
	struct stat status = { 0 };

	syscall(SYS_fstat, fd, &status);
	return status.st_ino;
}

static bool record_read(int fd, uint64_t offset, struct record *record)
{
	return pread(fd, record, sizeof(*record), (off_t)offset) == sizeof(*record) &&
	       record->magic == RECORD_MAGIC && record->gpu_index < run_machine()->gpu_count &&
	       record->metadata.size <= sizeof(record->metadata.words);
}

/* Writes one member, so that another process's change to a different one is kept. */
static int record_write(const struct object *object, size_t member, const void *value, size_t size)
{
	off_t at = (off_t)(object->share->record + member);

	return pwrite(object->own.fd, value, size, at) == (ssize_t)size ? 0 : -ENOMEM;
}

bool dmabuf_read(int fd, struct record *record)
{
	int saved = errno;
	uint64_t offset;
	bool found = lease_record(fd, &offset) && run_machine() && record_read(fd, offset, record);

	errno = saved;
	return found;
}

int dmabuf_describe(int fd, struct record *record)
{
	if (dmabuf_read(fd, record))
		return 0;
	explain(RULE_SHARING, "descriptor %d is no dmabuf", fd);
	return fcntl(fd, F_GETFD) < 0 ? -EBADF : -EINVAL;
}

static void share_add(struct object *object, struct share like)
{
	object->share = must(malloc(sizeof(*object->share)));
	*object->share = like;
	ranges_insert(&process->shares, like.record, like.record + 1, object);
	/* What other processes write cannot be told from this one's stores. */
	table_lock();
	object->gpu_wrote = true;
	table_unlock();
}

static int share_create(struct object *object)
{
	const struct record record = { .magic = RECORD_MAGIC,
				       .offset = object->own.offset,
				       .size = object->own.size,
				       .gpu_index = object->owner->index,
				       .kind = object->kind,
				       .gem_flags = object->gem_flags };
	struct memory page;

	if (object->share)
		return 0;
	if (!backing_allocate(&page, host_page()))
		return -ENOMEM;
	share_add(object, (struct share){ page.offset, real_inode(page.fd), NULL, page });
	return record_write(object, 0, &record, sizeof(record));
}

static void exporter_release(struct exporter *exporter)
{
	struct exporter **link = &process->exporters;

	if (--exporter->imports)
		return;
	while (*link != exporter)
		link = &(*link)->next;
	*link = exporter->next;
	close(exporter->fd);
	free(exporter);
}

static struct exporter *exporter_hold(int dmabuf)
{
	struct exporter *exporter = process->exporters;
	ino_t inode = real_inode(dmabuf);

	while (exporter && exporter->inode != inode)
		exporter = exporter->next;
	if (!exporter) {
		int fd = out_of_sight(reopen(dmabuf, O_RDWR | O_CLOEXEC));

		if (fd < 0)
			return NULL;
		exporter = must(malloc(sizeof(*exporter)));
		*exporter = (struct exporter){ process->exporters, inode, fd, 0 };
		process->exporters = exporter;
	}
	exporter->imports++;
	return exporter;
}

void share_destroy(struct object *object)
{
	struct share *share = object->share;
	struct range *entry = ranges_find(&process->shares, share->record, share->record + 1);

	while (entry->item != object)
		entry = ranges_next(entry, share->record, share->record + 1);
	ranges_remove(&process->shares, entry);
	if (share->exporter)
		exporter_release(share->exporter);
	else
		backing_release(&share->page);
	free(share);
}

bool share_is_foreign(const struct object *object)
{
	return object->share && object->share->exporter;
}

/* A mapping from before the first export has no lease, but the object is reached through it. */
bool share_is_in_use(const struct object *object)
{
	return !share_is_foreign(object) && (object->own.host != object->own.view ||
					     lease_exists(object->own.fd, object->share->record));
}

int share_lease(const struct object *object)
{
	return lease_open(object->own.fd, object->share->record, O_RDWR | O_CLOEXEC);
}

int dmabuf_export(struct object *object, int flags)
{
	struct record record;
	int error;

	if (object->kind == ALLOC_USERPTR)
		return refuse(EPERM, RULE_SHARING, "the buffer at %p is user memory",
			      (void *)object->own.host);
	if (object->gem_flags & GEM_ONE_VM)
		return refuse(EPERM, RULE_SHARING, "the buffer was created for one address space");
	if (object->kind & (ALLOC_DOORBELL | ALLOC_MMIO))
		return refuse(EINVAL, NO_RULE, "exporting registers is not modelled");
	error = share_create(object);
	if (error || !record_read(object->own.fd, object->share->record, &record))
		return error ? error : -ENOMEM;
	if (record.access == RECORD_UNEXPORTED) {
		record.access = flags & O_RDWR ? RECORD_WRITABLE : RECORD_READ_ONLY;
		error = record_write(object, offsetof(struct record, access), &record.access,
				     sizeof(record.access));
	}
	flags = (flags & O_CLOEXEC) | (record.access == RECORD_WRITABLE ? O_RDWR : O_RDONLY);
	return error ? error : lease_open(object->own.fd, object->share->record, flags);
}

struct object *dmabuf_object(int fd)
{
	ino_t inode = real_inode(fd);
	uint64_t record;

	if (!lease_record(fd, &record))
		return NULL;
	for (const struct range *entry = ranges_find(&process->shares, record, record + 1); entry;
	     entry = ranges_next(entry, record, record + 1))
		if (((struct object *)entry->item)->share->inode == inode)
			return entry->item;
	return NULL;
}

/* The simulator's own view of the pages is what holds this process's lease. */
static int import_foreign(int fd, const struct record *record, struct object **imported)
{
	struct exporter *exporter = exporter_hold(fd);
	struct object *object;
	uint64_t offset;
	bool mapped;
	int lease;

	if (!exporter)
		return refuse(ENOMEM, NO_RULE, "the simulator cannot open the exporter's memory");
	lease_record(fd, &offset);
	object = object_create(&process->devices[record->gpu_index], record->kind,
			       record->gem_flags);
	object->own = (struct memory){ .size = record->size,
				       .fd = exporter->fd,
				       .offset = record->offset };
	share_add(object, (struct share){ offset, exporter->inode, exporter, { 0 } });
	lease = share_lease(object);
	mapped = lease >= 0 && backing_borrow(&object->own, lease);
	if (lease >= 0)
		close(lease);
	if (!mapped) {
		object_release(object);
		return refuse(ENOMEM, NO_RULE, "the simulator cannot map the exporter's memory");
	}
	*imported = object;
	return 0;
}

int dmabuf_import(int fd, struct object **object)
{
	struct record record;
	int error = dmabuf_describe(fd, &record);

	if (error)
		return error;
	*object = dmabuf_object(fd);
	if (!*object)
		return import_foreign(fd, &record, object);
	object_hold(*object);
	return 0;
}

void metadata_read(const struct object *object, struct metadata *metadata)
{
	struct record record;

	if (object->share && record_read(object->own.fd, object->share->record, &record))
		*metadata = record.metadata;
	else
		*metadata = (struct metadata){ 0 };
}

int metadata_write(struct object *object, const struct metadata *metadata)
{
	int error = share_create(object);

	return error ? error
		     : record_write(object, offsetof(struct record, metadata), metadata,
				    sizeof(*metadata));
}
