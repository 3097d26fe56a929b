/* How the families differ, for handler.S. The processor that it is assembled for chooses. */
#ifndef HSALITE_TRAP_DIALECTS_H
#define HSALITE_TRAP_DIALECTS_H

/* clang-format off */
#if defined(__gfx900__)
#define first_level ttmp11	/* where the first level leaves its notes */
#define STEP_MASK 0		/* TRAPSTS does not record a step */
#define SAVES_REPLAY_STATE
#define DOORBELL_ARRIVES_IN_EXEC
#define parked_pc_low ttmp7	/* only where a stopped wave has to be parked */
#define HAS_SCALAR_STORES

#elif defined(__gfx942__)
#define first_level ttmp13
#define STEP_MASK TRAPSTS_GFX94X_STEP_MASK
#define SAVES_REPLAY_STATE
#define DOORBELL_ARRIVES_IN_EXEC
#define INITIALIZED ttmp11, TTMP11_GFX94X_INITIALIZED	/* until set, ttmp4-6 hold garbage */
#define RAISED_HOST_TRAP TRAPSTS_GFX94X_HOST_TRAP
#define RAISED_PERF_SNAPSHOT TRAPSTS_GFX94X_PERF_SNAPSHOT
#define HAS_SCALAR_STORES

#elif defined(__gfx1030__)
#define first_level ttmp11
#define STEP_MASK 0
#define DOORBELL_ARRIVES_IN_EXEC
#define PREFETCH_LINE 64
#define STORE_V0(address) global_store_dword_addtid v0, address glc slc

#elif defined(__gfx1100__)
#define first_level ttmp11
#define STEP_MASK TRAPSTS_GFX11_STEP_MASK
#define parked_pc_low ttmp7
#define PREFETCH_LINE 64
#define STORE_V0(address) global_store_addtid_b32 v0, address glc slc dlc
#define MAY_LACK_VGPRS

#elif defined(__gfx1200__)
#define first_level ttmp11
#define STEP_MASK EXCP_FLAG_PRIV_STEP_MASK
#define parked_pc_low ttmp10	/* the program reads its group's ids from ttmp7 and ttmp9 */
#define INITIALIZED ttmp8, TTMP8_GFX12_INITIALIZED
#define RAISED_HOST_TRAP EXCP_FLAG_PRIV_HOST_TRAP
#define RAISED_PERF_SNAPSHOT EXCP_FLAG_PRIV_PERF_SNAPSHOT
#define PREFETCH_LINE 128
#define STORE_V0(address) global_store_addtid_b32 v0, address scope:SCOPE_SYS
#define MAY_LACK_VGPRS
#define HAS_SPLIT_REGISTERS

#else
#error "assemble for gfx900, gfx942, gfx1030, gfx1100 or gfx1200: each stands for its family"
#endif

/* The handler reads three hardware registers: the state, what is raised, and the controls. */
#if defined(HAS_SPLIT_REGISTERS)
#define STATE HW_REG_STATE_PRIV
#define STATE_HALT STATE_PRIV_HALT
#define RAISED HW_REG_EXCP_FLAG_PRIV
#define RAISED_MEM_VIOL EXCP_FLAG_PRIV_MEM_VIOL
#define RAISED_ILLEGAL_INST EXCP_FLAG_PRIV_ILLEGAL_INST
#define RAISED_XNACK_ERROR EXCP_FLAG_PRIV_XNACK_ERROR
#define RAISED_WATCH_MASK EXCP_FLAG_PRIV_WATCH_MASK
#define CONTROLS HW_REG_TRAP_CTRL
#define CONTROLS_MATH_SHIFT TRAP_CTRL_MATH_ENABLES_SHIFT
#define CONTROLS_WATCH_ENABLE TRAP_CTRL_WATCH_ENABLE
#define SCHED_MODE hwreg(26, 0, SCHED_MODE_WIDTH)	/* LLVM 19 has no name for it */
#define TRAP_ID TTMP1_GFX12_TRAP_ID_SHIFT, TTMP1_GFX12_TRAP_ID_WIDTH
#define FROM_MEMORY scope:SCOPE_SYS
#define await_scalars s_wait_kmcnt 0
#define await_loads s_wait_idle
#define await_stores s_wait_storecnt 0
#else
#define STATE HW_REG_STATUS
#define STATE_HALT STATUS_HALT
#define RAISED HW_REG_TRAPSTS
#define RAISED_MEM_VIOL TRAPSTS_MEM_VIOL
#define RAISED_ILLEGAL_INST TRAPSTS_ILLEGAL_INST
#define RAISED_XNACK_ERROR TRAPSTS_XNACK_ERROR
#define RAISED_WATCH_MASK TRAPSTS_WATCH_MASK
#define CONTROLS HW_REG_MODE
#define CONTROLS_MATH_SHIFT MODE_MATH_ENABLES_SHIFT
#define CONTROLS_WATCH_ENABLE MODE_WATCH_ENABLE
#define TRAP_ID TTMP1_TRAP_ID_SHIFT, TTMP1_TRAP_ID_WIDTH
#define FROM_MEMORY glc
#define await_scalars s_waitcnt lgkmcnt(0)
#define await_loads s_waitcnt vmcnt(0) lgkmcnt(0)
#define await_stores s_waitcnt_vscnt null, 0
#endif
/* clang-format on */

#endif
