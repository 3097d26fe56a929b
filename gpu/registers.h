/*
 * The fields of a wave's hardware registers from gfx9 to gfx12. Only macros, for GPU code and for
 * families.c; host code reads them from its family. A field of one bit is named by its position,
 * and a wider one has a _SHIFT and a _WIDTH.
 */
#ifndef HSALITE_GPU_REGISTERS_H
#define HSALITE_GPU_REGISTERS_H

/* Linux, amdkfd/cwsr_trap_handler_gfx9.asm and _gfx10.asm. */
#define STATUS_SCC 0
#define STATUS_HALT 13
#define STATUS_ECC_ERR 17
#define STATUS_SKIP_EXPORT 18
#define STATUS_FATAL_HALT 23
#define STATUS_NO_VGPRS 24 /* from gfx11 on */

#define MODE_SINGLE_STEP 11
#define MODE_MATH_ENABLES_SHIFT 12
#define MODE_WATCH_ENABLE 19

#define MATH_ERRORS_WIDTH 7 /* the lowest bits of TRAPSTS or EXCP_FLAG_USER */

#define TRAPSTS_MEM_VIOL 8
#define TRAPSTS_ILLEGAL_INST 11
#define TRAPSTS_XNACK_ERROR 28
#define TRAPSTS_WATCH_0 7
#define TRAPSTS_WATCH_1 12 /* and the other two after it */
#define TRAPSTS_WATCH_MASK 0x7080
#define TRAPSTS_GFX94X_HOST_TRAP 22
#define TRAPSTS_GFX94X_PERF_SNAPSHOT 26
#define TRAPSTS_GFX94X_STEP_MASK 0x3800000 /* wave start, wave end and single step */
#define TRAPSTS_GFX11_STEP_MASK 0x160000

#define IB_STS_REPLAY_SHIFT 15 /* FIRST_REPLAY and RCNT, the state of an XNACK replay */
#define IB_STS_REPLAY_WIDTH 6

/* What the hardware records when it launches a wave. ROCdbgapi, src/architecture.cpp. */
#define RING_SLOT_WIDTH 25
#define TTMP11_WAVE_IN_GROUP_WIDTH 6

/* What only gfx94x keeps in ttmp11. */
#define TTMP11_GFX94X_RING_SLOT_SHIFT 6
#define TTMP11_GFX94X_INITIALIZED 31

/* gfx12 has these in place of TRAPSTS, and of parts of STATUS and MODE. The same two sources. */
#define STATE_PRIV_SCC 9
#define STATE_PRIV_HALT 14

#define EXCP_FLAG_PRIV_WATCH_MASK 0xf
#define EXCP_FLAG_PRIV_MEM_VIOL 4
#define EXCP_FLAG_PRIV_ILLEGAL_INST 6
#define EXCP_FLAG_PRIV_HOST_TRAP 7
#define EXCP_FLAG_PRIV_PERF_SNAPSHOT 10
#define EXCP_FLAG_PRIV_XNACK_ERROR 12
#define EXCP_FLAG_PRIV_STEP_MASK 0xb00 /* wave start, wave end and single step */

#define TRAP_CTRL_MATH_ENABLES_SHIFT 0
#define TRAP_CTRL_WATCH_ENABLE 7
#define TRAP_CTRL_SINGLE_STEP 9

#define SCHED_MODE_WIDTH 2

#define TTMP8_GFX12_WAVE_IN_GROUP_SHIFT 25
#define TTMP8_GFX12_WAVE_IN_GROUP_WIDTH 5
#define TTMP8_GFX12_HAS_GROUP_YZ 30
#define TTMP8_GFX12_INITIALIZED 31

#endif
