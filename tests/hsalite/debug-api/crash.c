/* Runs a kernel of waves.hip in the standard API, and handles nothing. Usage: debug-crash KERNEL */
#include "support/gpu.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	struct gpu *gpu = gpu_open(0);
	struct kernel kernel = find_kernel(gpu, gpu_load(gpu, "debug-waves"), argv[argc - 1]);
	void *out = gpu_host_buffer(gpu, sizeof(unsigned));
	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, kernel, &out, sizeof(out), 1, 1);
	hsa_queue_t *queue;

	assert_success(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL,
					UINT32_MAX, UINT32_MAX, &queue));
	submit(queue, &packet);
	sleep(3 * PATIENCE_SECONDS);
	return 1;
}
