/* Finds and launches the kernels of this folder, and checks their results on the host. */
#include "hsalite/robustness/work.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

bool is_done(struct work work)
{
	for (uint32_t lane = 0; lane < LANES; lane++)
		if (work.out[lane] != lane * lane + work.salt)
			return false;
	return true;
}

struct path code_path(const char *name)
{
	char file[64];

	snprintf(file, sizeof(file), "stress-%s", name);
	return kernel_path(required_variable("HSALITE_TEST_TARGET"), file);
}

hsa_status_t launch_work(hsalite_kernel *kernel, struct work work)
{
	const hsalite_launch_options options = { .size = sizeof(options),
						 .grid = { LANES },
						 .block = { LANES } };
	const hsalite_argument arguments[] = { { &work.out, sizeof(work.out) },
					       { &work.salt, sizeof(work.salt) } };

	return hsalite_launch(kernel, &options, arguments, COUNT_OF(arguments));
}

hsalite_kernel *load_kernel(hsalite_gpu *gpu, const char *file, const char *name)
{
	hsalite_module *module;
	hsalite_kernel *kernel;

	MUST(hsalite_module_load_file(gpu, code_path(file).text, &module));
	MUST(hsalite_module_find_kernel(module, name, &kernel));
	return kernel;
}

struct work new_work(hsalite_gpu *gpu, uint32_t salt)
{
	void *out;

	MUST(hsalite_allocate(gpu, HSALITE_MEMORY_HOST, LANES * sizeof(uint32_t), &out));
	return (struct work){ out, salt };
}

hsa_kernel_dispatch_packet_t work_packet(struct gpu *gpu, struct kernel kernel, struct work *work)
{
	work->out = gpu_host_buffer(gpu, LANES * sizeof(*work->out));

	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, kernel, work, WORK_SIZE, LANES, LANES);

	packet.completion_signal = gpu_signal(gpu, 1);
	return packet;
}

hsa_signal_t dispatch_served(struct gpu *gpu, hsa_queue_t *queue, hsalite_services *services,
			     hsa_executable_t executable, const char *name, struct work *work)
{
	hsa_kernel_dispatch_packet_t packet =
		work_packet(gpu, find_kernel(gpu, executable, name), work);
	char descriptor[32];

	snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
	MUST(hsalite_services_prepare(services, find_symbol(gpu, executable, descriptor), queue,
				      &packet));
	submit(queue, &packet);
	return packet.completion_signal;
}

void run_work(struct gpu *gpu, hsa_queue_t *queue, struct kernel kernel, uint32_t salt)
{
	struct work work = { .salt = salt };
	hsa_kernel_dispatch_packet_t packet = work_packet(gpu, kernel, &work);

	submit(queue, &packet);
	wait_for(packet.completion_signal, 0);
	CHECK(is_done(work));
}

/* The kernel `greet` prints "hello SALT". */
void count_line(void *lines, int stream, const char *text, size_t length)
{
	const size_t word = strlen("hello ");

	if (stream == 1 && length > word && !memcmp(text, "hello ", word) &&
	    text[length - 1] == '\n')
		++*(atomic_uint *)lines;
}

void serve_sum(void *unused, const uint64_t *request, uint64_t *answer)
{
	(void)unused;
	answer[0] = request[0] + request[1];
}
