/* The topology, memory and events, by the book. */
#include "client.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

struct process self;

int try_call(unsigned long request, void *args)
{
	while (ioctl(self.kfd, request, args) != 0)
		if (errno != EINTR)
			return errno;
	return 0;
}

void require(int error, const char *what)
{
	if (error)
		give_up("%s: %s", what, strerror(error));
}

static int read_node_file(unsigned node, const char *file, char *text, size_t capacity)
{
	char path[128];
	ssize_t length;
	int fd, error;

	snprintf(path, sizeof(path), "/sys/class/kfd/kfd/topology/nodes/%u/%s", node, file);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return errno;
	length = read(fd, text, capacity - 1);
	error = length < 0 ? errno : 0;
	text[length < 0 ? 0 : length] = '\0';
	close(fd);
	return error;
}

uint64_t node_property(unsigned node, const char *file, const char *key)
{
	char text[4096] = "\n", line[64];
	const char *found;

	require(read_node_file(node, file, text + 1, sizeof(text) - 1), file);
	snprintf(line, sizeof(line), "\n%s ", key);
	found = strstr(text, line);
	return found ? strtoull(found + strlen(line), NULL, 10) : 0;
}

int open_render_node(const struct gpu *gpu)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/dri/renderD%u", gpu->render_minor);
	fd = open(path, O_RDWR | O_CLOEXEC);
	require(fd < 0 ? errno : 0, path);
	return fd;
}

static void add_gpu(unsigned node, uint32_t id)
{
	struct gpu *gpu = &self.gpus[self.gpu_count++];
	unsigned simds = node_property(node, "properties", "simd_per_cu");
	unsigned arrays = node_property(node, "properties", "simd_arrays_per_engine");
	unsigned xccs = node_property(node, "properties", "num_xcc");

	if (!simds || !arrays)
		give_up("node %u has no shape", node);
	*gpu = (struct gpu){
		.node = node,
		.id = id,
		.version = node_property(node, "properties", "gfx_target_version"),
		.render_minor = node_property(node, "properties", "drm_render_minor"),
		.units = node_property(node, "properties", "simd_count") / simds,
		.engines = node_property(node, "properties", "array_count") / arrays,
		.xccs = xccs ? xccs : 1,
		.waves_per_unit = simds * node_property(node, "properties", "max_waves_per_simd"),
	};
	gpu->render = open_render_node(gpu);
	CALL(ACQUIRE_VM, (&(struct kfd_ioctl_acquire_vm_args){ gpu->render, id }));
}

void open_driver(void)
{
	struct kfd_ioctl_create_event_args event = { .event_type = KFD_IOC_EVENT_MEMORY };
	char text[16] = "";
	int error;

	self = (struct process){ .kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC) };
	require(self.kfd < 0 ? errno : 0, "/dev/kfd");
	for (unsigned node = 0; (error = read_node_file(node, "gpu_id", text, 16)) != ENOENT;
	     node++) {
		if (error == EPERM)
			self.unreadable_nodes++;
		else if (strtoul(text, NULL, 10) && self.gpu_count < 16)
			add_gpu(node, strtoul(text, NULL, 10));
	}
	self.event_page = new_buffer(GPU0, 8 * PAGE, FINE);
	for (unsigned i = 1; i < self.gpu_count; i++)
		map_on(self.event_page, &self.gpus[i]);
	event.event_page_offset = self.event_page.handle;
	CALL(CREATE_EVENT, &event);
	self.fault_event = event.event_id;
}

void enable_runtime(void)
{
	require(try_call(RUNTIME_ENABLE, &(struct runtime_enable){ .mode = 1 }), "RUNTIME_ENABLE");
}

void *reserve(size_t size)
{
	void *address =
		mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	require(address == MAP_FAILED ? errno : 0, "reserving addresses");
	return address;
}

struct buffer allocate_at(const struct gpu *gpu, void *address, size_t size, uint32_t flags)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = (uintptr_t)address, .size = size, .gpu_id = gpu->id, .flags = flags
	};

	if (flags & USERPTR) {
		require(mprotect(address, size, PROT_READ | PROT_WRITE) ? errno : 0, "mprotect");
		args.mmap_offset = (uintptr_t)address;
	}
	CALL(ALLOC_MEMORY_OF_GPU, &args);
	return (struct buffer){ address, size, args.handle, args.mmap_offset };
}

void map_for_cpu(struct buffer buffer, int fd)
{
	if (mmap(buffer.at, buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
		 (off_t)buffer.mmap_offset) == MAP_FAILED)
		require(errno, "mmap");
}

void map_on(struct buffer buffer, const struct gpu *gpu)
{
	struct kfd_ioctl_map_memory_to_gpu_args args = { buffer.handle, (uintptr_t)&gpu->id, 1, 0 };

	CALL(MAP_MEMORY_TO_GPU, &args);
}

void unmap_from(struct buffer buffer, const struct gpu *gpu)
{
	struct kfd_ioctl_unmap_memory_from_gpu_args args = { buffer.handle, (uintptr_t)&gpu->id, 1,
							     0 };

	CALL(UNMAP_MEMORY_FROM_GPU, &args);
}

void free_buffer(struct buffer buffer)
{
	CALL(FREE_MEMORY_OF_GPU, &(struct kfd_ioctl_free_memory_of_gpu_args){ buffer.handle });
}

struct buffer new_buffer(const struct gpu *gpu, size_t size, uint32_t flags)
{
	struct buffer buffer = allocate_at(gpu, reserve(size), size, flags);

	if (flags & (GTT | PUBLIC))
		map_for_cpu(buffer, gpu->render);
	map_on(buffer, gpu);
	return buffer;
}

int try_svm_set(const void *address, size_t size, uint32_t type, uint32_t value)
{
	uint64_t args[4] = { (uintptr_t)address, size, KFD_IOCTL_SVM_OP_SET_ATTR | 1ULL << 32,
			     type | (uint64_t)value << 32 };

	return try_call(_IOWR('K', 0x20, args), args);
}

void svm_set(const void *address, size_t size, uint32_t type, uint32_t value)
{
	require(try_svm_set(address, size, type, value), "SVM");
}

uint32_t new_event(void)
{
	struct kfd_ioctl_create_event_args args = { .event_type = KFD_IOC_EVENT_SIGNAL,
						    .auto_reset = 1 };

	CALL(CREATE_EVENT, &args);
	return args.event_id;
}

static uint32_t wait_for_data(struct kfd_event_data *data, uint32_t timeout_ms)
{
	struct kfd_ioctl_wait_events_args args = { .events_ptr = (uintptr_t)data,
						   .num_events = 1,
						   .timeout = timeout_ms };

	CALL(WAIT_EVENTS, &args);
	return args.wait_result;
}

uint32_t wait_event(uint32_t id, uint64_t *age, uint32_t timeout_ms)
{
	struct kfd_event_data data = { .event_id = id };
	uint32_t result;

	/* The age is the first member of a union that older headers lack. */
	if (age)
		memcpy(&data, age, sizeof(*age));
	result = wait_for_data(&data, timeout_ms);
	if (age)
		memcpy(age, &data, sizeof(*age));
	return result;
}

void check_for_faults(void)
{
	struct kfd_event_data data = { .event_id = self.fault_event };
	const struct kfd_hsa_memory_exception_data *fault = &data.memory_exception_data;

	if (self.fault_event && wait_for_data(&data, 0) == KFD_IOC_WAIT_RESULT_COMPLETE)
		give_up("memory fault%s%s on GPU %d at 0x%" PRIx64,
			fault->failure.NotPresent ? ", not present," : "",
			fault->failure.ReadOnly ? ", read-only," : "", fault->gpu_id != GPU0->id,
			(uint64_t)fault->va);
}

amd_signal_t *new_signal(const struct gpu *gpu, uint32_t flags)
{
	amd_signal_t *signal = new_buffer(gpu, PAGE, flags).at;

	signal->kind = AMD_SIGNAL_KIND_USER;
	signal->value = 1;
	signal->event_id = new_event();
	signal->event_mailbox_ptr = (uintptr_t)((uint64_t *)self.event_page.at + signal->event_id);
	return signal;
}
