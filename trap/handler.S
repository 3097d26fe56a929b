/*
 * The trap handler, assembled three times for each family by scripts/generate-arrays.
 *
 * A wave that executes s_trap, or raises an exception, jumps to the kernel driver's first-level
 * handler. That one deals with context saves itself and passes everything else on to this code,
 * which either lets the wave run on, or tells the driver what happened and halts the wave so that
 * a debugger can read it. docs/internals/trap-abi.md has the register layout.
 *
 * Two variants are for drivers that do less, and on which there is no debugger:
 *   DIRECT       The driver passes on no exceptions, so the handler tells the runtime itself.
 *   FIRST_LEVEL  The same, and the driver has no handler either (cwsr_enable=0). Nothing can save
 *                a wave then, so one that stops has to end.
 *
 * The handler runs as part of the wave and has no stack. Every ordinary register still belongs to
 * the program, so the work is done in the trap temporaries, ttmp0 to ttmp15, which only a handler
 * can write. Scalar instructions leave their condition in one bit, SCC: a comparison its result,
 * and most others whether their result is not zero.
 */
#include "trap/dialects.h"
#include "trap/reports.h"

#if defined(FIRST_LEVEL)
#define DIRECT
#endif

/* Filled in before entry. */
#define pc ttmp[0:1]		/* where s_rfe_b64 will return to */
#define pc_low ttmp0
#define pc_high ttmp1		/* also holds the trap id and the host-trap bit */
#define saved_status ttmp12	/* STATE at the trap, and with it the program's SCC */

/* The four that are ours to use. ttmp4 to ttmp11 identify the wave to a debugger. */
#define scratch ttmp2
#define raised ttmp3		/* RAISED, until the wave's fate is decided */
#define scratch_pair ttmp[2:3]	/* both of the above, afterwards */
#define trap_id ttmp14		/* the operand of s_trap; 0 for an exception */
#define report ttmp15		/* the payload of the interrupt */

/* Without a debugger, these are free too. One would keep its id for the wave in the pair. */
#define address ttmp[4:5]
#define address_low ttmp4
#define address_high ttmp5
#define saved_v0 ttmp13		/* where there are no scalar stores */
#if defined(parked_pc_low)
#define event_id parked_pc_low	/* until the wave is parked */
#else
#define event_id ttmp7
#endif

#define BIT(position) (1 << (position))
#define ONES(width) (BIT(width) - 1)

/* to = from[shift + width - 1 : shift] */
.macro extract to, from, shift, width
	s_bfe_u32	\to, \from, (\width << 16) | \shift
.endm

/* to[shift + width - 1 : shift] = value, a register that holds no more than that and is lost. */
.macro insert to, value, shift, width
	s_lshl_b32	\value, \value, \shift
	s_andn2_b32	\to, \to, ONES(\width) << \shift
	s_or_b32	\to, \to, \value
.endm

/* Adds a cause to the report if SCC is set. */
.macro report_if_scc cause
	s_cselect_b32	scratch, BIT(\cause), 0
	s_or_b32	report, report, scratch
.endm

/* A message takes its payload from M0, which we borrow from the program. */
.macro interrupt payload
	s_mov_b32	scratch, m0
	s_mov_b32	m0, \payload
	s_nop		0			/* gfx9 cannot send M0 straight after writing it */
	s_sendmsg	sendmsg(MSG_INTERRUPT)
	await_scalars				/* M0 is in use until the message has left */
	s_mov_b32	m0, scratch
.endm

/*
 * Left set, these would bring the wave back. Write single bits, because the hardware may raise
 * others at any time. Two writes of one hardware register need wait states between.
 */
.macro forget_host_trap
#if defined(RAISED_HOST_TRAP)
	s_setreg_imm32_b32 hwreg(RAISED, RAISED_HOST_TRAP, 1), 0
	s_nop		2
	s_setreg_imm32_b32 hwreg(RAISED, RAISED_PERF_SNAPSHOT, 1), 0
#endif
.endm

/* address = that of the trap_reports, plus an offset */
.macro find_reports offset
	s_getpc_b64	address			/* gives that of the next instruction */
.Lhere\@:
	s_add_u32	address_low, address_low, REPORTS_DISTANCE + \offset - (.Lhere\@ - entry)
	s_addc_u32	address_high, address_high, 0
.endm

/* address = that of the trap_slot of the wave's queue */
.macro find_slot
	find_reports	REPORTS_SLOTS
	s_and_b32	scratch, report, ONES(REPORT_DOORBELL_WIDTH)
	s_lshl_b32	scratch, scratch, SLOT_SIZE_LOG2
	s_add_u32	address_low, address_low, scratch
	s_addc_u32	address_high, address_high, 0
.endm

/* Stores a word at the address, and waits until it has left the GPU's caches. */
.macro store value
#if defined(HAS_SCALAR_STORES)
	s_store_dword	\value, address, 0 glc
	await_scalars
	s_dcache_wb
	await_scalars
#else
	/* Borrow lane 0 of v0, for which one of the program's loads may still be under way. */
	await_loads
	s_mov_b64	scratch_pair, exec
	s_mov_b64	exec, 1
	v_readlane_b32	saved_v0, v0, 0
	v_writelane_b32	v0, \value, 0
	STORE_V0(address)
	await_stores
#if defined(SCHED_MODE)
	s_wait_alu	0			/* gfx12 does not see to it that saved_v0 has arrived */
#endif
	v_writelane_b32	v0, saved_v0, 0
	s_mov_b64	exec, scratch_pair
#endif
.endm

entry:
#if defined(FIRST_LEVEL)
/* Step 0: the hardware has filled in only the PC. STATE goes first, while SCC is the program's. */
#if defined(SCHED_MODE)
	/* A program may have told the hardware not to wait for results. Our code relies on that. */
	s_getreg_b32	scratch, SCHED_MODE
	s_wait_alu	0
	s_setreg_imm32_b32 SCHED_MODE, 0
	s_getreg_b32	saved_status, hwreg(STATE)
	insert		pc_high, scratch, FIRST_LEVEL_SCHED_MODE_SHIFT, SCHED_MODE_WIDTH
#else
	s_getreg_b32	saved_status, hwreg(STATE)
	s_bitset0_b32	saved_status, STATUS_ECC_ERR	/* writing it back would be fatal */
#endif
#if defined(SAVES_REPLAY_STATE)
	/* Our own accesses to memory must not be taken for part of the program's replay. */
	s_getreg_b32	scratch, hwreg(HW_REG_IB_STS, IB_STS_REPLAY_SHIFT, IB_STS_REPLAY_WIDTH)
	insert		first_level, scratch, FIRST_LEVEL_REPLAY_SHIFT, IB_STS_REPLAY_WIDTH
	s_setreg_imm32_b32 hwreg(HW_REG_IB_STS), 0
#endif
#endif

#if defined(SCHED_MODE)
	/* Parking overwrites pc_high, so keep this note beside the first level's others. */
	extract		scratch, pc_high, FIRST_LEVEL_SCHED_MODE_SHIFT, SCHED_MODE_WIDTH
	insert		first_level, scratch, FIRST_LEVEL_SCHED_MODE_SHIFT, SCHED_MODE_WIDTH
#endif

/*
 * Step 1: collect the errors. Several can be pending at once, since the hardware keeps a bit until
 * software clears it. We leave them set, for a debugger to read.
 */
	s_getreg_b32	raised, hwreg(RAISED)

	/* MEM_VIOL alone is an address outside every aperture. A page fault may set it too. */
	s_bitcmp1_b32	raised, RAISED_MEM_VIOL
	s_cselect_b32	report, BIT(REPORT_APERTURE_VIOLATION), 0
	s_bitcmp1_b32	raised, RAISED_XNACK_ERROR
	s_cselect_b32	report, BIT(REPORT_MEMORY_VIOLATION), report

	s_bitcmp1_b32	raised, RAISED_ILLEGAL_INST
	report_if_scc	REPORT_ILLEGAL_INSTRUCTION

	/* Any program has inexact results. They are errors only if the controls say so. */
	s_getreg_b32	scratch, hwreg(CONTROLS, CONTROLS_MATH_SHIFT, MATH_ERRORS_WIDTH)
#if defined(HAS_SPLIT_REGISTERS)
	s_getreg_b32	trap_id, hwreg(HW_REG_EXCP_FLAG_USER)
	s_and_b32	scratch, scratch, trap_id
#else
	s_and_b32	scratch, scratch, raised
#endif
	report_if_scc	REPORT_MATH_ERROR

/*
 * Step 2: decide whether the wave stops. There are three ways to get here: an exception, s_trap,
 * and a host trap, by which the driver interrupts a wave for a profiler.
 */
#if defined(HAS_SPLIT_REGISTERS)
	/* A host trap has no id here, so it looks like an exception without a cause. */
	forget_host_trap
	extract		trap_id, pc_high, TRAP_ID
	s_cbranch_scc1	trap_instruction

	/* The hardware may fail to record a step, and the first level sends the wave all the same. */
	s_getreg_b32	scratch, hwreg(CONTROLS, TRAP_CTRL_SINGLE_STEP, 1)
	s_cmp_eq_u32	scratch, 1
	s_cbranch_scc1	stop
#else
	extract		trap_id, pc_high, TRAP_ID
	s_cbranch_scc0	stop			/* an exception, a watchpoint or a step */
	s_bitcmp1_b32	pc_high, TTMP1_HOST_TRAP
	s_cbranch_scc0	trap_instruction
	forget_host_trap
#endif

/* We take no samples, so the wave runs on, unless something else happened at the same moment. */
host_trap:
	s_getreg_b32	scratch, hwreg(CONTROLS)
	s_bitcmp1_b32	scratch, CONTROLS_WATCH_ENABLE
	s_cselect_b32	scratch, RAISED_WATCH_MASK, 0
#if STEP_MASK
	s_or_b32	scratch, scratch, STEP_MASK
#endif
	s_and_b32	scratch, scratch, raised	/* what a debugger is waiting for */
	s_or_b32	scratch, scratch, report
	s_cbranch_scc1	stop
	s_branch	leave

/* The saved PC is that of the s_trap itself, which must not run again. */
trap_instruction:
	s_add_u32	pc_low, pc_low, 4
	s_addc_u32	pc_high, pc_high, 0

	s_cmp_eq_u32	trap_id, TRAP_ID_ABORT
	report_if_scc	REPORT_ABORT

	/* __builtin_debugtrap() does nothing unless a debugger is attached. */
	s_cmp_eq_u32	trap_id, TRAP_ID_DEBUGTRAP
#if defined(DIRECT)
	s_cbranch_scc1	leave			/* older drivers do not write the flag below */
#else
	s_cbranch_scc0	stop
	s_bitcmp1_b32	first_level, FIRST_LEVEL_DEBUG_MODE
	s_cbranch_scc0	leave
#endif

/*
 * Step 3: tell the driver, which passes the report to a debugger or to the runtime. They cannot
 * see the wave half stopped, because a context save waits until the handler has returned.
 */
stop:
	/* Breakpoints, steps and watchpoints have no code of their own. */
	s_cmp_eq_u32	report, 0
	report_if_scc	REPORT_TRAP

	/* The driver knows a queue by its doorbell. The wave has to ask which one it came from. */
#if defined(DOORBELL_ARRIVES_IN_EXEC)
	/* No counter tracks the reply. It overwrites EXEC and clears bit 31, so poll that. */
	s_mov_b64	scratch_pair, exec
	s_mov_b32	exec_lo, BIT(31)
	s_sendmsg	sendmsg(MSG_GET_DOORBELL)
await_doorbell:
	s_nop		7			/* only slows the polling down */
	s_bitcmp1_b32	exec_lo, 31
	s_cbranch_scc1	await_doorbell
	s_and_b32	exec_lo, exec_lo, ONES(REPORT_DOORBELL_WIDTH)
	s_or_b32	report, report, exec_lo
	s_mov_b64	exec, scratch_pair
#else
	s_sendmsg_rtn_b32 scratch, sendmsg(MSG_RTN_GET_DOORBELL)
	await_scalars
	s_and_b32	scratch, scratch, ONES(REPORT_DOORBELL_WIDTH)
	s_or_b32	report, report, scratch
#endif

#if defined(DIRECT)
#if defined(MAY_LACK_VGPRS)
	s_getreg_b32	scratch, hwreg(HW_REG_STATUS)
	s_bitcmp1_b32	scratch, STATUS_NO_VGPRS
	s_cbranch_scc1	reported		/* it has given them back, and cannot store */
#endif
	find_slot
	store		report

	/* The driver tells of a page fault itself, and that interrupt must not drown in ours. */
	s_bitcmp1_b32	report, REPORT_MEMORY_VIOLATION
	s_cbranch_scc1	reported

	/* The driver fires an event only if its mailbox has been written. */
	find_reports	0
	s_load_dword	event_id, address, REPORTS_EVENT_ID FROM_MEMORY
	s_load_dwordx2	scratch_pair, address, REPORTS_MAILBOX FROM_MEMORY
	await_scalars
	s_mov_b64	address, scratch_pair
	store		event_id
	interrupt	event_id
reported:
	s_mov_b64	address, 0
#else
	interrupt	report
#endif

#if defined(FIRST_LEVEL)
/*
 * Steps 4 and 5, where no wave can be saved. To take a queue off the GPU, the driver waits for its
 * waves to end, and resets the GPU if one does not. Ending at once would let the kernel pass for
 * finished, so wait until the runtime has dealt with the report. After a page fault the driver is
 * waiting already, and tells the runtime only afterwards.
 */
	s_bitcmp1_b32	report, REPORT_MEMORY_VIOLATION
	s_cbranch_scc1	end
	find_slot
await_runtime:
	s_sleep		127
	s_load_dword	scratch, address, SLOT_MAY_END FROM_MEMORY
	await_scalars
	s_cmp_eq_u32	scratch, 0
	s_cbranch_scc1	await_runtime
end:
	s_endpgm
#else

/* Step 4: leave a debugger what it needs, in the ttmps that a context save keeps. */
#if !defined(HAS_SPLIT_REGISTERS)
	s_min_u32	trap_id, trap_id, ONES(TTMP6_TRAP_ID_WIDTH)
#endif
	insert		ttmp6, trap_id, TTMP6_TRAP_ID_SHIFT, TTMP6_TRAP_ID_WIDTH

	/* A wave that had halted itself must stay halted when the debugger lets go of it. */
	extract		scratch, saved_status, STATE_HALT, 1
	insert		ttmp6, scratch, TTMP6_WAS_HALTED, 1
	s_bitset1_b32	ttmp6, TTMP6_STOPPED

#if defined(INITIALIZED)
	/* A debugger keeps its id for the wave in ttmp4-5, and takes 0 for a wave not seen yet. */
	s_bitcmp1_b32	INITIALIZED
	s_cbranch_scc1	halt
	s_mov_b64	ttmp[4:5], 0
	s_bitset0_b32	ttmp6, TTMP6_NO_LAUNCH_DATA
	s_bitset1_b32	INITIALIZED
#endif

/*
 * Step 5: halt, which takes effect on return. Compute waves never set SKIP_EXPORT, so it proves to
 * a debugger that the marks in ttmp6 are ours, and not what an earlier wave left in the register.
 */
halt:
#if defined(HAS_SPLIT_REGISTERS)
	s_setreg_imm32_b32 hwreg(STATE, STATE_HALT, 1), 1	/* the proof is INITIALIZED here */
#else
	s_or_b32	saved_status, saved_status, BIT(STATE_HALT) | BIT(STATUS_SKIP_EXPORT)
#endif

#if defined(parked_pc_low)
	/*
	 * The hardware cannot save a wave that is halted at the very end of its program. So put the
	 * PC where a debugger will find it, and return to a place that is known to be safe.
	 */
	s_mov_b32	parked_pc_low, pc_low
	extract		scratch, pc_high, 0, TTMP1_PC_HIGH_WIDTH
	insert		ttmp11, scratch, TTMP11_PARKED_PC_HIGH_SHIFT, TTMP1_PC_HIGH_WIDTH
	s_call_b64	pc, leave		/* sets pc to the next address, and jumps */

/* Runs only if somebody clears HALT and forgets to put the PC back. */
parking_place:
	s_trap		TRAP_ID_ABORT
	s_branch	parking_place
#endif
#endif /* not FIRST_LEVEL */

/* Step 6: put back what the two handlers disturbed, and return. */
leave:
#if defined(SAVES_REPLAY_STATE)
	/* The first level had to clear this before it could load from memory. */
	extract		scratch, first_level, FIRST_LEVEL_REPLAY_SHIFT, IB_STS_REPLAY_WIDTH
	s_lshl_b32	scratch, scratch, IB_STS_REPLAY_SHIFT
	s_setreg_b32	hwreg(HW_REG_IB_STS), scratch
#endif
#if defined(HAS_SPLIT_REGISTERS)
	extract		scratch, first_level, FIRST_LEVEL_SCHED_MODE_SHIFT, SCHED_MODE_WIDTH
	s_lshr_b32	saved_status, saved_status, STATE_PRIV_SCC
#endif
	/* s_setreg cannot write STATUS.EXECZ and VCCZ. Writing EXEC and VCC recomputes them. */
	s_and_b64	exec, exec, exec
	s_and_b64	vcc, vcc, vcc

	/* This goes last, because it restores SCC, which nearly every instruction above changes. */
#if defined(HAS_SPLIT_REGISTERS)
	/* Only that bit, since another wave may have completed our barrier in the meantime. */
	s_setreg_b32	hwreg(STATE, STATE_PRIV_SCC, 1), saved_status
	s_setreg_b32	SCHED_MODE, scratch
#else
	s_setreg_b32	hwreg(STATE), saved_status
#endif
	s_rfe_b64	pc

#if defined(PREFETCH_LINE)
/*
 * Instruction prefetch runs up to three lines ahead, and faults where nothing is mapped.
 * Fill the rest of this line, and three more.
 */
.rept (4 * PREFETCH_LINE - (. - entry) % PREFETCH_LINE) / 4
	s_code_end
.endr
#endif

.if . - entry > REPORTS_DISTANCE
.error "the handler runs into its reports"
.endif
