/*
 * The fields of a wave's hardware registers from gfx9 to gfx11. Only macros, for GPU code and for
 * families.c; host code reads them from its family. A field of one bit is named by its position,
 * and a wider one has a _SHIFT and a _WIDTH.
 */
#ifndef HSALITE_GPU_REGISTERS_H
#define HSALITE_GPU_REGISTERS_H

/* Linux, amdkfd/cwsr_trap_handler_gfx9.asm and _gfx10.asm. */
#define STATUS_HALT 13
#define STATUS_ECC_ERR 17
#define STATUS_SKIP_EXPORT 18
#define STATUS_FATAL_HALT 23
#define STATUS_GFX11_NO_VGPRS 24

#define MODE_SINGLE_STEP 11
#define MODE_MATH_ENABLES_SHIFT 12 /* one for each of the lowest bits of TRAPSTS */
#define MODE_MATH_ENABLES_WIDTH 7
#define MODE_WATCH_ENABLE 19

#define TRAPSTS_MEM_VIOL 8
#define TRAPSTS_ILLEGAL_INST 11
#define TRAPSTS_XNACK_ERROR 28
#define TRAPSTS_WATCHES 1U << 7, 1U << 12, 1U << 13, 1U << 14 /* a mask for each watchpoint */
#define TRAPSTS_WATCH_MASK 0x7080
#define TRAPSTS_GFX94X_HOST_TRAP 22
#define TRAPSTS_GFX94X_PERF_SNAPSHOT 26
#define TRAPSTS_GFX94X_STEP_MASK 0x3800000 /* wave start, wave end and single step */
#define TRAPSTS_GFX11_STEP_MASK 0x160000

#define IB_STS_REPLAY_SHIFT 15 /* FIRST_REPLAY and RCNT, the state of an XNACK replay */
#define IB_STS_REPLAY_WIDTH 6

/* What only gfx94x keeps in ttmp11. ROCdbgapi, src/architecture.cpp. */
#define TTMP11_GFX94X_RING_SLOT_SHIFT 6
#define TTMP11_GFX94X_INITIALIZED 31

#endif
