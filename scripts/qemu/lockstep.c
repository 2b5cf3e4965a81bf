// SPDX-License-Identifier: GPL-2.0
/*
 * The CPU loop of the counted guest, built into QEMU.
 *
 * With -icount, time is a count of instructions. QEMU shares that count among the CPUs, so one runs
 * twice as fast while another idles. Here time passes in rounds instead. In a round of N, each CPU
 * that is awake takes a turn of N instructions, and the clock moves by N however many they are.
 */
#include "qemu/osdep.h"

#include "exec/cpu-common.h"
#include "hw/core/cpu.h"
#include "qemu/main-loop.h"
#include "qemu/seqlock.h"
#include "qemu/timer.h"
#include "qemu/xxhash.h"
#include "system/cpu-timers-internal.h"
#include "system/cpu-timers.h"
#include "system/cpus.h"
#include "system/runstate.h"
#include "lockstep.h"
#include "tcg-accel-ops.h"

/* The mean, in instructions. A CPU that another wakes starts with the next round. */
#define ROUND		1000
/* QEMU counts a CPU's budget down in 16 bits. */
#define LONGEST_TURN	UINT16_MAX
/* An idle guest's clock runs at most this much faster than the host's, so that it can't overflow. */
#define IDLE_SPEEDUP	100
#define IDLE_NAP_US	1000

/* The CPUs that take a turn in this round. */
static GPtrArray *awake;

int64_t lockstep_elapsed(int64_t executed)
{
	static int64_t remainder;
	int64_t sum = executed + remainder;

	remainder = sum % awake->len;
	return sum / awake->len;
}

void lockstep_note_interrupt(void)
{
	if (current_cpu)
		cpu_exit(current_cpu);
}

static void advance_clock(int64_t count)
{
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount, timers_state.qemu_icount + count);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
}

/* Rounds vary in length, or a ping-pong would lock on to them and its time would move in steps. */
static int64_t until_next_round(void)
{
	int64_t now = icount_get_raw();

	for (int64_t number = now / ROUND;; number++) {
		int64_t start = number * ROUND + qemu_xxhash2(number) % ROUND;

		if (start > now)
			return start - now;
	}
}

/* Runs the timers that are due, and returns the instructions until the next one. */
static int64_t run_timers(void)
{
	QEMUTimerList *timers = main_loop_tlg.tl[QEMU_CLOCK_VIRTUAL];
	int64_t ns;

	while (!(ns = timerlist_deadline_ns(timers)))
		timerlist_run_timers(timers);
	return icount_round(ns < 0 ? NANOSECONDS_PER_SECOND : MIN(ns, NANOSECONDS_PER_SECOND));
}

/* What other threads ask of a CPU: to stop, or to see a change in the memory map. */
static void serve_requests(CPUState *cpu)
{
	if (cpu->stop || !cpu_work_list_empty(cpu)) {
		current_cpu = cpu;
		qemu_wait_io_event_common(cpu);
	}
}

/* Executes up to @budget instructions, which it reduces. Returns why the CPU stopped. */
static int execute(CPUState *cpu, int64_t *budget)
{
	int reason;

	serve_requests(cpu);
	qatomic_set(&cpu->exit_request, 0);
	cpu->icount_budget = *budget;
	cpu->neg.icount_decr.u16.low = *budget;
	bql_unlock();
	reason = tcg_cpu_exec(cpu);
	icount_update(cpu);
	bql_lock();
	*budget = cpu->icount_budget;
	return reason;
}

/* A CPU that halts, or executes PAUSE, gives up the rest of its turn. That time passes anyway. */
static void take_turn(CPUState *cpu, int64_t budget)
{
	int reason = EXCP_INTERRUPT;

	while (budget && reason == EXCP_INTERRUPT && !cpu->stopped) {
		reason = execute(cpu, &budget);
		/* It may have woken a CPU or set a timer, so a turn of many rounds ends early. */
		if (awake->len == 1)
			budget = MIN(budget, until_next_round());
	}
	advance_clock(lockstep_elapsed(budget));
}

static void idle(int64_t until_timer)
{
	static int64_t owed_ns;

	advance_clock(until_timer);
	owed_ns += icount_to_ns(until_timer) / IDLE_SPEEDUP;
	if (owed_ns < IDLE_NAP_US * SCALE_US)
		return;
	bql_unlock();
	g_usleep(owed_ns / SCALE_US);
	bql_lock();
	owed_ns = 0;
}

static void run_round(void)
{
	int64_t until_timer = run_timers(), length;
	CPUState *cpu;

	g_ptr_array_set_size(awake, 0);
	CPU_FOREACH(cpu) {
		serve_requests(cpu);
		if (!cpu_thread_is_idle(cpu))
			g_ptr_array_add(awake, cpu);
	}
	if (!awake->len) {
		idle(until_timer);
		return;
	}
	/* A CPU that is alone takes many turns at once, which is only quicker. */
	length = MIN(until_timer, awake->len > 1 ? until_next_round() : LONGEST_TURN);
	for (guint i = 0; i < awake->len; i++)
		take_turn(awake->pdata[i], length);
}

void lockstep_run(void)
{
	CPUState *cpu;

	awake = g_ptr_array_new();
	current_cpu = first_cpu;
	for (;;) {
		if (!cpu_is_stopped(first_cpu)) {
			run_round();
			continue;
		}
		CPU_FOREACH(cpu) {
			serve_requests(cpu);
		}
		qemu_cond_timedwait_bql(first_cpu->halt_cond, 10);
	}
}
