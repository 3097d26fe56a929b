/* Lists the machine's processors, their memory and their links, from sysfs alone. */
#include <inttypes.h>

#include "sysfs.h"

/* Linux, amdkfd/kfd_crat.h and uapi/linux/kfd_sysfs.h. */
#define HEAP_VRAM_PUBLIC 1
#define LINK_XGMI 11
#define LINK_FLAGS_ARE_VALID (1 << 0)
#define LINK_LACKS_64_BIT_ATOMICS (1 << 3)

static void show_shape(const struct folder *node)
{
	uint64_t simds = property(node, "simd_count"), per_cu = property(node, "simd_per_cu");

	printf("  %" PRIu64 " compute units, each with %" PRIu64 " SIMDs and %" PRIu64
	       " KiB of LDS\n",
	       per_cu ? simds / per_cu : 0, per_cu, property(node, "lds_size_in_kb"));
	printf("  room for %" PRIu64 " waves of %" PRIu64 " lanes\n",
	       simds * property(node, "max_waves_per_simd"), property(node, "wave_front_size"));
}

/* A public bank lies wholly inside the card's PCI window, its BAR. */
static void show_memory(const struct folder *node)
{
	struct folder bank;

	for (unsigned i = 0; find_folder(node->path, "/mem_banks", i, &bank); i++)
		printf("  %" PRIu64 " MiB of VRAM, which the CPU %s reach\n",
		       property(&bank, "size_in_bytes") >> 20,
		       property(&bank, "heap_type") == HEAP_VRAM_PUBLIC ? "can" : "cannot");
}

/* A link has a direction. The one that starts at the GPU says what its kernels can do. */
static void show_links(const struct folder *node)
{
	struct folder link;

	for (unsigned i = 0; find_folder(node->path, "/io_links", i, &link); i++) {
		uint64_t flags = property(&link, "flags");
		bool lacks_atomics =
			(flags & LINK_FLAGS_ARE_VALID) && (flags & LINK_LACKS_64_BIT_ATOMICS);

		printf("  %s link to node %" PRIu64 ", %s atomics\n",
		       property(&link, "type") == LINK_XGMI ? "XGMI" : "PCIe",
		       property(&link, "node_to"), lacks_atomics ? "without" : "with");
	}
}

static void show_gpu(const struct folder *node)
{
	/* Two decimal digits each for the minor version and the stepping: 90010 is gfx90a. */
	unsigned version = (unsigned)property(node, "gfx_target_version");

	printf("GPU gfx%u%u%x, gpu_id %" PRIu32 ", /dev/dri/renderD%" PRIu64 "\n", version / 10000,
	       version / 100 % 100, version % 100, gpu_id_of(node),
	       property(node, "drm_render_minor"));
	show_shape(node);
	show_memory(node);
	show_links(node);
}

int main(void)
{
	struct folder node;
	unsigned number = 0;

	for (; find_folder(NODES, "", number, &node); number++) {
		printf("node %u: ", number);
		if (gpu_id_of(&node))
			show_gpu(&node);
		else if (property(&node, "cpu_cores_count"))
			puts("CPU");
		else
			puts("hidden from this process");
	}
	if (number == 0) {
		fputs("topology: there is no " NODES "/0. Load the amdgpu driver, or start this "
		      "program with `hsalite-sim --`\n",
		      stderr);
		return 1;
	}
	return 0;
}
