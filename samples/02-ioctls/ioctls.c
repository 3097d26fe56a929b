/*
 * One dispatch with no runtime at all: open the driver, map memory, make a queue, place the code,
 * write two packets, and sleep until the GPU's interrupt. It links nothing but the C library.
 */
#include <elf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "../01-topology/sysfs.h"
#include "firmware.h"

#define ITEMS 8
#define IMAGE_SIZE 0x10000

/* Linux 6.5 added these, so the installed kfd_ioctl.h and kfd_sysfs.h may lack them. */
struct runtime_enable {
	uint64_t debugger_list;
	uint32_t is_enabled, capabilities;
};

#define RUNTIME_ENABLE AMDKFD_IOWR(0x25, struct runtime_enable)
#define MINOR_WITH_RUNTIME_ENABLE 13
#define HAS_DEBUG_FIRMWARE (1 << 29)

/* Linux, amdkfd/kfd_doorbell.c and kfd_priv.h. */
#define DOORBELLS_SIZE 8192
#define NORMAL_PRIORITY 7

struct gpu {
	struct folder node;
	uint32_t id, version;
	int render_file;
};

static int kfd;
static struct gpu gpu;
static const struct family *family;

/* Every request to the driver goes through here. A POSIX signal may interrupt any of them. */
#define CALL(request, arguments) call(request, #request, arguments)

static void call(unsigned long request, const char *name, void *arguments)
{
	while (ioctl(kfd, request, arguments) != 0)
		if (errno != EINTR && errno != EAGAIN)
			err(1, "the driver refused %s", name);
}

static size_t whole_pages(size_t size)
{
	return roundup(size, (size_t)getpagesize());
}

/* 1. Each open of a render node makes an empty GPU address space, which the driver takes over. */
static bool acquire(struct gpu *candidate)
{
	char path[40];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u",
		 (unsigned)property(&candidate->node, "drm_render_minor"));
	candidate->render_file = open(path, O_RDWR | O_CLOEXEC);
	if (candidate->render_file < 0) {
		warn("leaving out %s", path);
		return false;
	}

	struct kfd_ioctl_acquire_vm_args space = { .drm_fd = candidate->render_file,
						   .gpu_id = candidate->id };
	struct kfd_ioctl_set_memory_policy_args policy = {
		.gpu_id = candidate->id,
		.default_policy = KFD_IOC_CACHE_POLICY_NONCOHERENT,
		.alternate_policy = KFD_IOC_CACHE_POLICY_COHERENT,
	};

	CALL(AMDKFD_IOC_ACQUIRE_VM, &space);
	CALL(AMDKFD_IOC_SET_MEMORY_POLICY, &policy); /* also keeps the GPU from powering down */
	return true;
}

/* We use the first GPU, but RUNTIME_ENABLE talks to all of them, so all have to be awake. */
static void open_driver(void)
{
	struct kfd_ioctl_get_version_args version = { 0 };
	struct gpu next;
	bool all_have_firmware = true;

	kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	if (kfd < 0)
		err(1, "cannot open /dev/kfd (`hsalite doctor` says why)");
	CALL(AMDKFD_IOC_GET_VERSION, &version);

	for (unsigned i = 0; find_folder(NODES, "", i, &next.node); i++) {
		next.id = gpu_id_of(&next.node);
		next.version = property(&next.node, "gfx_target_version");
		if (next.id && !(property(&next.node, "capability") & HAS_DEBUG_FIRMWARE))
			all_have_firmware = false;
		if (next.id && acquire(&next) && !gpu.id)
			gpu = next;
	}
	family = family_of(gpu.version);
	if (!family)
		errx(1, "there is no usable GPU, or firmware.h lacks the family of the first");

	/* Has errors passed on to us. On gfx11 it also clears what an earlier process left. */
	if (version.minor_version >= MINOR_WITH_RUNTIME_ENABLE && all_have_firmware)
		CALL(RUNTIME_ENABLE, &(struct runtime_enable){ .is_enabled = true });
}

/* 2. Memory. GTT is host memory; the GPU must not cache what both sides watch. */
#define VRAM KFD_IOC_ALLOC_MEM_FLAGS_VRAM
#define SHARED                                                            \
	(KFD_IOC_ALLOC_MEM_FLAGS_GTT | KFD_IOC_ALLOC_MEM_FLAGS_COHERENT | \
	 KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED)

struct buffer {
	void *address;
	uint64_t handle;
};

static void *map(void *address, size_t size, int access, int flags, int file, uint64_t offset)
{
	address = mmap(address, size, access, flags, file, (off_t)offset);
	if (address == MAP_FAILED)
		err(1, "cannot map %zu bytes", size);
	return address;
}

/* We choose the GPU's address. Taking it from mmap makes one pointer good on both sides. */
static struct buffer allocate(size_t size, uint32_t kind)
{
	size = whole_pages(size);

	void *address = map(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct kfd_ioctl_alloc_memory_of_gpu_args pages = {
		.va_addr = (uintptr_t)address,
		.size = size,
		.gpu_id = gpu.id,
		.flags = kind | KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE |
			 KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE,
	};

	CALL(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &pages);

	/* The pages exist, but are in nobody's page tables yet. */
	struct kfd_ioctl_map_memory_to_gpu_args mapping = {
		.handle = pages.handle,
		.device_ids_array_ptr = (uintptr_t)&gpu.id,
		.n_devices = 1,
	};

	CALL(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &mapping);
	if (kind == SHARED)
		map(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, gpu.render_file,
		    pages.mmap_offset);
	return (struct buffer){ address, pages.handle };
}

/* What the GPU and we both use, apart from the queue and the code. */
static struct {
	struct signal done, inactive, exceptions;
	_Alignas(64) uint32_t flush[8];
	_Alignas(16) uint32_t *argument;
	uint32_t out[ITEMS];
} *shared;

/* 3. A signal is a word in memory. An event is what a thread can sleep on until that changes. */
static struct kfd_event_data events[2];

static void create_signals(void)
{
	struct buffer mailboxes = allocate(KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t), SHARED);
	struct kfd_ioctl_create_event_args wake = { .event_page_offset = mailboxes.handle,
						    .event_type = KFD_IOC_EVENT_SIGNAL,
						    .auto_reset = true };
	struct kfd_ioctl_create_event_args fault = { .event_type = KFD_IOC_EVENT_MEMORY };

	CALL(AMDKFD_IOC_CREATE_EVENT, &wake);
	CALL(AMDKFD_IOC_CREATE_EVENT, &fault); /* without it, a page fault is a silent hang */
	events[0].event_id = wake.event_id;
	events[1].event_id = fault.event_id;

	shared->done = shared->inactive = shared->exceptions = (struct signal){
		.kind = SIGNAL_KIND_USER,
		.mailbox = (uintptr_t)((uint64_t *)mailboxes.address + wake.event_slot_index),
		.event_id = wake.event_id,
	};
}

/* 4. The queue. Its waves may be preempted at any time, so it brings room to save them all. */
static struct {
	uint32_t id;
	union packet *ring;
	struct queue_block *block;
	uint64_t *doorbell;
} queue;

/* A count that the driver leaves out is 1. */
static uint32_t count_of(const char *key)
{
	uint32_t count = property(&gpu.node, key);

	return count ? count : 1;
}

/* The driver does the same sum, and refuses any other result. Recent ones publish theirs. */
static void add_save_area(struct kfd_ioctl_create_queue_args *request)
{
	uint32_t xccs = count_of("num_xcc"); /* chiplets */
	uint32_t cus = count_of("simd_count") / count_of("simd_per_cu") / xccs;
	uint32_t engines = count_of("array_count") / count_of("simd_arrays_per_engine");
	uint32_t waves = MIN(cus * family->waves_per_cu, engines * family->waves_per_engine);
	uint32_t debugger = roundup(waves * DEBUGGER_BYTES_PER_WAVE, 64);
	uint32_t lds = property(&gpu.node, "lds_size_in_kb") * 1024;
	uint32_t stack = property(&gpu.node, "ctl_stack_size");
	uint32_t part = property(&gpu.node, "cwsr_size");

	if (!stack || !part) {
		stack = whole_pages(sizeof(struct save_header) + CONTROL_STACK_SPARE +
				    waves * family->control_bytes_per_wave);
		if (family->max_control_stack)
			stack = MIN(stack, family->max_control_stack);
		part = stack + whole_pages(cus * (vgpr_bytes_per_cu(gpu.version) + lds +
						  OTHER_BYTES_PER_CU));
	}

	char *area = allocate((size_t)(part + debugger) * xccs, SHARED).address;

	for (uint32_t i = 0; i < xccs; i++)
		*(struct save_header *)(area + (size_t)i * part) = (struct save_header){
			.debugger_offset = (xccs - i) * part,
			.debugger_size = xccs * debugger,
			.error_word = (uintptr_t)&shared->exceptions.value,
			.error_event = shared->exceptions.event_id,
		};
	request->ctx_save_restore_address = (uintptr_t)area;
	request->ctx_save_restore_size = part;
	request->ctl_stack_size = stack;
}

/* The address ranges in which a kernel's pointers mean LDS and scratch. */
static struct kfd_process_device_apertures find_apertures(void)
{
	struct kfd_ioctl_get_process_apertures_new_args list = { 0 };
	struct kfd_process_device_apertures *all, ours = { 0 };

	CALL(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &list); /* counts them */
	all = calloc(list.num_of_nodes, sizeof(*all));
	list.kfd_process_device_apertures_ptr = (uintptr_t)all;
	if (!all)
		err(1, "cannot list the apertures");
	CALL(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &list);
	for (uint32_t i = 0; i < list.num_of_nodes; i++)
		if (all[i].gpu_id == gpu.id)
			ours = all[i];
	free(all);
	return ours;
}

/* The driver hears only of the two indices. The firmware finds the rest from the read index. */
static void describe_queue(uint32_t slots)
{
	struct kfd_process_device_apertures apertures = find_apertures();

	*queue.block = (struct queue_block){
		.type = QUEUE_TYPE_SINGLE_PRODUCER,
		.features = QUEUE_TAKES_DISPATCHES,
		.ring = (uintptr_t)queue.ring,
		.slots = slots,
		.lds_aperture_high = apertures.lds_base >> 32,
		.scratch_aperture_high = apertures.scratch_base >> 32,
		.last_cu = count_of("simd_count") / count_of("simd_per_cu") - 1,
		.last_wave = count_of("simd_per_cu") * count_of("max_waves_per_simd") - 1,
		.read_index_offset = offsetof(struct queue_block, read_index),
		.properties = QUEUE_HAS_64_BIT_POINTERS,
		.scratch_last_used = UINT64_MAX,
		.other_scratch_last_used = UINT64_MAX,
		.inactive_signal = (uintptr_t)&shared->inactive,
	};
	memcpy(queue.block->scratch_resource, family->no_scratch,
	       sizeof(queue.block->scratch_resource));
	for (uint32_t i = 0; i < slots; i++)
		queue.ring[i].words[0] = PACKET_INVALID; /* zeros would be a vendor packet */
}

/* The driver insists that each of a queue's buffers is an allocation of its own. */
static void create_queue(void)
{
	uint32_t ring_size = getpagesize();

	queue.ring = allocate(ring_size, SHARED).address;
	queue.block = allocate(sizeof(*queue.block), SHARED).address;
	describe_queue(ring_size / sizeof(union packet));

	struct kfd_ioctl_create_queue_args request = {
		.gpu_id = gpu.id,
		.queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
		.queue_priority = NORMAL_PRIORITY,
		.ring_base_address = (uintptr_t)queue.ring,
		.ring_size = ring_size,
		.write_pointer_address = (uintptr_t)&queue.block->write_index,
		.read_pointer_address = (uintptr_t)&queue.block->read_index,
		.eop_buffer_size = family->eop_size,
	};

	if (family->eop_size)
		request.eop_buffer_address = (uintptr_t)allocate(family->eop_size, VRAM).address;
	add_save_area(&request);
	CALL(AMDKFD_IOC_CREATE_QUEUE, &request);
	queue.id = request.queue_id;

	/* The offset's high bits name this GPU's doorbell registers, and its low bits ours. */
	size_t size = whole_pages(DOORBELLS_SIZE), ours = request.doorbell_offset % size;
	uint64_t *doorbells = map(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, kfd,
				  request.doorbell_offset - ours);

	queue.doorbell = doorbells + ours / sizeof(*doorbells);
}

/* 5. Code. The linker was told to make the kernel's descriptor the file's entry point. */
static uint64_t load(const char *path)
{
	char *image = allocate(IMAGE_SIZE, SHARED).address;
	int file = open(path, O_RDONLY | O_CLOEXEC);
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (file < 0)
		err(1, "cannot open %s", path);
	if (read(file, &header, sizeof(header)) != sizeof(header) ||
	    header.e_machine != EM_AMDGPU || !header.e_entry || header.e_entry >= IMAGE_SIZE)
		errx(1, "%s is no code object with an entry. Link it with -Wl,-e,squares.kd", path);
	for (unsigned i = 0; i < header.e_phnum; i++) {
		off_t place = (off_t)(header.e_phoff + i * sizeof(segment));

		if (pread(file, &segment, sizeof(segment), place) != sizeof(segment))
			errx(1, "%s is cut short. Compile it again", path);
		if (segment.p_type != PT_LOAD)
			continue;
		if (segment.p_vaddr > IMAGE_SIZE || segment.p_filesz > IMAGE_SIZE - segment.p_vaddr)
			errx(1, "%s is too large. Raise IMAGE_SIZE", path);
		if (pread(file, image + segment.p_vaddr, segment.p_filesz,
			  (off_t)segment.p_offset) != (ssize_t)segment.p_filesz)
			errx(1, "%s is cut short. Compile it again", path);
	}
	close(file);
	return (uintptr_t)image + header.e_entry;
}

/* 6. Submitting takes no system call. We wait for each packet, so the ring cannot be full. */
static void submit(const union packet *packet)
{
	uint64_t index = queue.block->write_index;
	union packet *slot = &queue.ring[index % queue.block->slots];

	/* The firmware may take the slot as soon as it has a type, so the first word goes last. */
	memcpy(&slot->words[1], &packet->words[1], sizeof(*slot) - sizeof(slot->words[0]));
	__atomic_store_n(&slot->words[0], packet->words[0], __ATOMIC_RELEASE);
	__atomic_store_n(&queue.block->write_index, index + 1, __ATOMIC_RELEASE);

	/* A doorbell is no ordinary memory: only a full fence keeps its store behind the others. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(queue.doorbell, index, __ATOMIC_RELEASE);
}

static int64_t value_of(const struct signal *signal)
{
	return __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE);
}

/* 7. An event says only that something may have happened. The signals say what. */
static void run(union packet packet)
{
	__atomic_store_n(&shared->done.value, 1, __ATOMIC_RELAXED);
	packet.dispatch.completion = (uintptr_t)&shared->done; /* the same place in every packet */
	submit(&packet);

	while (value_of(&shared->done) != 0) {
		struct kfd_ioctl_wait_events_args sleep = { .events_ptr = (uintptr_t)events,
							    .num_events = 2,
							    .timeout = UINT32_MAX };

		CALL(AMDKFD_IOC_WAIT_EVENTS, &sleep);
		if (events[1].memory_exception_data.gpu_id)
			errx(1, "the GPU touched memory that is not mapped for it");
		if (value_of(&shared->inactive) || value_of(&shared->exceptions))
			errx(1, "the queue has stopped: the packet is bad, or the kernel trapped");
	}
}

/* No fence empties the instruction cache, which may hold what was once at our code's address. */
static void flush_caches(void)
{
	uint64_t commands = (uintptr_t)shared->flush;
	struct pm4_packet packet = {
		.header = PACKET_VENDOR,
		.format = VENDOR_FORMAT_PM4,
		.jump = PM4_INDIRECT_BUFFER,
		.address_low = (uint32_t)commands,
		.address_high = (uint32_t)(commands >> 32),
		.length = family->flush_length | PM4_BUFFER_IS_VALID,
		.words_left = PM4_WORDS_LEFT,
	};

	memcpy(shared->flush, family->flush, sizeof(shared->flush));
	run((union packet){ .pm4 = packet });
}

static void dispatch(uint64_t descriptor)
{
	struct dispatch_packet packet = {
		.header = PACKET_DISPATCH | HEADER_BARRIER | HEADER_SYSTEM_FENCES,
		.dimensions = 1,
		.group_size = { ITEMS, 1, 1 },
		.grid_size = { ITEMS, 1, 1 },
		.descriptor = descriptor,
		.arguments = (uintptr_t)&shared->argument,
	};

	shared->argument = shared->out;
	run((union packet){ .dispatch = packet });
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: ioctls squares.co");

	open_driver();
	shared = allocate(sizeof(*shared), SHARED).address;
	create_signals();
	create_queue();

	uint64_t descriptor = load(argv[1]);

	flush_caches();
	dispatch(descriptor);
	for (int i = 0; i < ITEMS; i++)
		printf("%u%c", shared->out[i], i + 1 < ITEMS ? ' ' : '\n');

	/* The driver frees the rest when the process ends. */
	CALL(AMDKFD_IOC_DESTROY_QUEUE,
	     &(struct kfd_ioctl_destroy_queue_args){ .queue_id = queue.id });
	return 0;
}
