/*
 * The layout of the trap temporaries that the families share, named as in gpu/registers.h. Only
 * macros, so that assembly and C can both include it. docs/internals/trap-abi.md has tables.
 */
#ifndef HSALITE_TRAP_REGISTERS_H
#define HSALITE_TRAP_REGISTERS_H

#include "gpu/registers.h"

/* The r_version of _amdgpu_r_debug that tells a debugger how our handlers use the ttmps. */
#define TRAP_ABI_VERSION 10

/* What the hardware leaves in ttmp1. Linux, amdkfd/cwsr_trap_handler_gfx9.asm and _gfx10.asm. */
#define TTMP1_PC_HIGH_WIDTH 16
#define TTMP1_TRAP_ID_SHIFT 16
#define TTMP1_TRAP_ID_WIDTH 8
#define TTMP1_HOST_TRAP 24
#define TTMP1_GFX12_TRAP_ID_SHIFT 28
#define TTMP1_GFX12_TRAP_ID_WIDTH 4

/* What the first-level handler leaves in ttmp11, or in ttmp13 on gfx94x. The same files. */
#define FIRST_LEVEL_DEBUG_MODE 23
#define FIRST_LEVEL_REPLAY_SHIFT 26
#define FIRST_LEVEL_SCHED_MODE_SHIFT 26 /* on gfx12, in ttmp1 */

/* What a debugger reads in a stopped wave. ROCdbgapi, src/architecture.cpp. */
#define TTMP6_TRAP_ID_SHIFT 25
#define TTMP6_TRAP_ID_WIDTH 4
#define TTMP6_WAS_HALTED 29
#define TTMP6_STOPPED 30
#define TTMP6_NO_LAUNCH_DATA 31
#define TTMP11_PARKED_PC_HIGH_SHIFT 7

/* The operand of s_trap. LLVM, AMDGPUUsage.rst, "Trap Handler ABI". */
#define TRAP_SIZE 4 /* of the instruction, in bytes */
#define TRAP_ID_BREAKPOINT 1
#define TRAP_ID_ABORT 2	    /* __builtin_trap() */
#define TRAP_ID_DEBUGTRAP 3 /* __builtin_debugtrap() */

/*
 * The payload of the interrupt, in M0: the queue's doorbell id, and above it a bit for each
 * EC_QUEUE_WAVE_* code. Linux, amdkfd/kfd_int_process_v9.c and uapi/linux/kfd_ioctl.h.
 */
#define REPORT_DOORBELL_WIDTH 10
#define REPORT_ABORT 10
#define REPORT_TRAP 11
#define REPORT_MATH_ERROR 12
#define REPORT_ILLEGAL_INSTRUCTION 13
#define REPORT_MEMORY_VIOLATION 14
#define REPORT_APERTURE_VIOLATION 15

#endif
