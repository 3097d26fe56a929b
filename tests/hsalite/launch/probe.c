/*
 * Prints the GPUs that the runtime offers, and has each take part in copies that share one signal.
 * It is linked with libhsalite.a, and starts the runtime from a constructor.
 */
#include <hsa/hsa_ext_amd.h>
#include <hsalite/launch.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	COPIES = 12,
	PART = 5000
};

static hsa_status_t at_start;

__attribute__((constructor)) static void start(void)
{
	at_start = hsa_init();
}

/* Half go in and half come back, so a lost count or a copy out of turn shows. */
static bool copies_work(hsalite_gpu *gpu)
{
	hsa_agent_t agent = hsalite_gpu_agent(gpu);
	hsa_signal_t gate, arrived, returned;
	char *host, *device;
	unsigned failures =
		hsalite_allocate(gpu, HSALITE_MEMORY_HOST, 2 * COPIES * PART, (void **)&host) |
		hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, COPIES * PART, (void **)&device) |
		hsa_signal_create(1, 0, NULL, &gate) |
		hsa_signal_create(COPIES, 0, NULL, &arrived) |
		hsa_signal_create(COPIES, 0, NULL, &returned);

	if (failures)
		return false;
	for (size_t at = 0; at < COPIES * PART; at += PART) {
		failures |= hsa_amd_memory_async_copy(device + at, agent, host + at, agent, PART, 1,
						      &gate, arrived);
		failures |= hsa_amd_memory_async_copy(host + COPIES * PART + at, agent, device + at,
						      agent, PART, 1, &arrived, returned);
	}
	for (size_t i = 0; i < COPIES * PART; i++)
		host[i] = (char)(i % 251 + 1);
	hsa_signal_store_screlease(gate, 0);
	return !failures &&
	       hsa_signal_wait_scacquire(returned, HSA_SIGNAL_CONDITION_LT, 1, 60000000000,
					 HSA_WAIT_STATE_BLOCKED) == 0 &&
	       !memcmp(host, host + COPIES * PART, COPIES * PART);
}

static bool describe(hsalite_gpu *gpu)
{
	char name[96];
	uint32_t node;
	hsa_isa_t isa;

	if (hsa_agent_get_info(hsalite_gpu_agent(gpu), HSA_AGENT_INFO_NODE, &node) ||
	    hsa_agent_get_info(hsalite_gpu_agent(gpu), HSA_AGENT_INFO_ISA, &isa) ||
	    hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name))
		return false;
	printf("%u=%s ", node, name + strlen("amdgcn-amd-amdhsa--"));
	return true;
}

static bool a_forked_child_fails_cleanly(void)
{
	hsa_signal_t signal;
	int status;

	fflush(stdout);
	if (fork() == 0) {
		hsalite_gpu *gpu;

		_exit(hsa_signal_create(0, 0, NULL, &signal) != HSA_STATUS_ERROR_NOT_INITIALIZED ||
		      hsalite_gpu_open(0, &gpu) == HSA_STATUS_SUCCESS ||
		      !strstr(hsalite_last_error(), "forked"));
	}
	return wait(&status) > 0 && status == 0;
}

int main(void)
{
	bool is_well = at_start == HSA_STATUS_SUCCESS && a_forked_child_fails_cleanly();
	hsalite_gpu *gpu;

	for (uint32_t i = 0; is_well && hsalite_gpu_open(i, &gpu) == HSA_STATUS_SUCCESS; i++) {
		is_well = describe(gpu) && copies_work(gpu);
		hsalite_gpu_close(gpu);
	}
	puts(".");
	for (uint32_t i = 0; hsalite_skipped_gpu(i); i++)
		puts(hsalite_skipped_gpu(i));
	return is_well && hsa_shut_down() == HSA_STATUS_SUCCESS ? 0 : 1;
}
