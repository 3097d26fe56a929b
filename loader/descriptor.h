/*
 * The kernel descriptor: the 64 bytes at a kernel's ".kd" symbol. A dispatch packet points at it,
 * and the GPU's command processor reads from it where the code starts and how to set up a wave.
 *
 * A layout only. The numbers are from LLVM's AMDGPUUsage.rst, "Kernel Descriptor".
 */
#ifndef HSALITE_LOADER_DESCRIPTOR_H
#define HSALITE_LOADER_DESCRIPTOR_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

enum {
	KERNEL_DESCRIPTOR_ALIGNMENT = 64,
	KERNEL_ENTRY_ALIGNMENT = 256, /* the register holds the address without its low byte */
};

/* Bits of kernel_descriptor.properties. Bits 0 to 6 each ask for a value in the user SGPRs. */
enum kernel_property {
	KERNEL_IS_WAVE32 = 1 << 10,
	KERNEL_USES_DYNAMIC_STACK = 1 << 11,
};

/* Fields of rsrc1. */
enum {
	RSRC1_VGPR_GRANULES = 0x3f, /* less one */
	RSRC1_WGP_MODE = 1 << 29,   /* on RDNA */
};

struct kernel_descriptor {
	uint32_t group_segment_size;   /* LDS bytes per work-group, without any dynamic part */
	uint32_t private_segment_size; /* scratch bytes per work-item, without any dynamic stack */
	uint32_t kernarg_size;	       /* hidden arguments included; 0 is none, or not stated */
	uint8_t reserved0[4];
	int64_t entry_distance; /* from the descriptor to the first instruction */
	uint8_t reserved1[20];
	uint32_t rsrc3; /* values for the COMPUTE_PGM_RSRC registers */
	uint32_t rsrc1;
	uint32_t rsrc2;
	uint16_t properties;
	uint16_t kernarg_preload;
	uint8_t reserved2[4];
};

static_assert(sizeof(struct kernel_descriptor) == 64, "kernel descriptor layout");
static_assert(offsetof(struct kernel_descriptor, kernarg_size) == 8, "kernel descriptor layout");
static_assert(offsetof(struct kernel_descriptor, entry_distance) == 16, "kernel descriptor layout");
static_assert(offsetof(struct kernel_descriptor, rsrc3) == 44, "kernel descriptor layout");
static_assert(offsetof(struct kernel_descriptor, properties) == 56, "kernel descriptor layout");

#endif
