/* The few PM4 commands that we give a command processor (ROCr, amd_gpu_pm4.h). Only macros. */
#ifndef HSALITE_GPU_PM4_H
#define HSALITE_GPU_PM4_H

/* The first word of a type-3 command that has so many words in all. */
#define PM4_HEADER(opcode, words) (3U << 30 | ((words) - 2) << 16 | (opcode) << 8)

#define PM4_INDIRECT_BUFFER 0x3f
#define PM4_INDIRECT_BUFFER_WORDS 4
#define PM4_IB_VALID (1U << 23)

#define PM4_ACQUIRE_MEM 0x58
#define PM4_ALL_ADDRESSES 0xffffffff, 0xff, 0, 0 /* COHER_SIZE and COHER_BASE, low and high */

/* Its COHER_CNTL on gfx9. TC is the L2 cache, KCACHE the scalar one. */
#define PM4_TC_WB_ACTION (1U << 18)
#define PM4_TC_ACTION (1U << 23)
#define PM4_SH_KCACHE_ACTION (1U << 27)
#define PM4_SH_ICACHE_ACTION (1U << 29)

/* Its GCR_CNTL from gfx10 on: the instruction, scalar, vector, L1 and L2 caches. */
#define PM4_GLI_INV (1U << 0)
#define PM4_GLK_INV (1U << 7)
#define PM4_GLV_INV (1U << 8)
#define PM4_GL1_INV (1U << 9)
#define PM4_GL2_INV (1U << 14)

#endif
