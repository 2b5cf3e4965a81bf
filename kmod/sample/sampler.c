// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>

#include "compat.h"
#include "sample/sampler.h"

#define MIN_PERIOD_NS	(COZ_SAMPLE_PERIOD_NS - COZ_SAMPLE_JITTER_NS / 2)

/* A longer gap is a machine that stood still, and says nothing of the code. */
#define MAX_WEIGHT_NS	(20 * COZ_SAMPLE_PERIOD_NS)

/* After this many samples with no member on the CPU, the next is put off for as good as ever. */
#define PATIENCE	8
#define DORMANT_NS	(3600 * NSEC_PER_SEC)

/* perf's private MAX_INTERRUPTS. */
#define THROTTLED	(~0ULL)

struct sampler_cpu {
	struct perf_event *event;
	struct irq_work restart;
	u32 vacant_samples;	/* since a member was last here; PATIENCE while dormant */
	u32 held_period_ns;	/* 0 unless held */
	u32 held_rest_ns;
};

static DEFINE_PER_CPU(struct sampler_cpu, samplers);
static atomic64_t next_due ____cacheline_aligned;
static enum coz_occupant (*on_tick)(const struct coz_tick *tick);
static enum cpuhp_state hotplug_state;	/* 0 until every online CPU has its event */

/*
 * perf stops an event that overflows too often between two ticks. But a nohz_full CPU has no ticks,
 * and the kernel lowers the limit by itself when someone else's samples are slow. Our rate is fixed
 * and low, so the count is cleared. A limit of one for each tick stops the event even so, and its
 * timer can be started again only when this interrupt is over.
 */
static void evade_throttle(struct sampler_cpu *sampler, struct perf_event *event)
{
	if (event->hw.interrupts == THROTTLED)
		irq_work_queue(&sampler->restart);
	event->hw.interrupts = 0;
}

/* The event, restarted if need be. perf starts and stops it only on this CPU, so that holds. */
static struct perf_event *running_event(const struct sampler_cpu *sampler)
{
	struct perf_event *event = READ_ONCE(sampler->event);

	lockdep_assert_irqs_disabled();
	if (!event || event->state != PERF_EVENT_STATE_ACTIVE)
		return NULL;
	if (!hrtimer_is_queued(&event->hw.hrtimer)) {
		/* It has just been throttled, and its expiry moved on as if it ran. */
		local64_set(&event->hw.period_left,
			    max_t(s64, hrtimer_expires_remaining(&event->hw.hrtimer), 1));
		event->pmu->start(event, 0);
	}
	return event;
}

static void on_restart(struct irq_work *work)
{
	running_event(container_of(work, struct sampler_cpu, restart));
}

/*
 * A random period, which ends when other CPUs' do if it can. Threads that meet often wait for any
 * one of them that is interrupted, so samples at different moments would cost them the sum.
 */
static u32 choose_period(u64 due)
{
	s64 shared = atomic64_read(&next_due);
	u32 period = MIN_PERIOD_NS + hash_64(due * due, ilog2(COZ_SAMPLE_JITTER_NS));

	if ((u64)(shared - due - MIN_PERIOD_NS) < COZ_SAMPLE_JITTER_NS)
		return shared - due;
	/* CPUs that were due together draw the same period, so whoever wins this is right for all. */
	atomic64_cmpxchg(&next_due, shared, due + period);
	return period;
}

/*
 * Sets the next period, and returns the time that this sample stands for: the period that has
 * ended, and any that the timer will skip because it is late. The weights of a busy CPU thus add up
 * to its time exactly, and the first sample after idleness weighs no more than any other.
 */
static u32 next_period(struct perf_event *event, u64 now)
{
	u64 due = hrtimer_get_expires(&event->hw.hrtimer);
	u64 late = coz_elapsed(due, now);
	u32 next = choose_period(due);
	u64 weight = event->hw.sample_period + div_u64(late, next) * next;

	event->hw.sample_period = next;
	return min_t(u64, weight, MAX_WEIGHT_NS);
}

static void note_vacancy(struct sampler_cpu *sampler, struct perf_event *event, u64 now)
{
	sampler->vacant_samples = min_t(u32, sampler->vacant_samples + 1, PATIENCE);
	if (sampler->vacant_samples < PATIENCE)
		return;
	/* Whoever comes next must find the sampler at a random phase, as if it had run on. */
	if (!sampler->held_period_ns) {
		sampler->held_period_ns = COZ_SAMPLE_PERIOD_NS;
		sampler->held_rest_ns = reciprocal_scale(hash_64(now, 32), COZ_SAMPLE_PERIOD_NS);
	}
	event->hw.sample_period = DORMANT_NS;
}

/* In the timer's hard interrupt. */
static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct sampler_cpu *sampler = this_cpu_ptr(&samplers);
	struct coz_tick tick = { .regs = regs, .due = hrtimer_get_expires(&event->hw.hrtimer) };
	enum coz_occupant occupant;

	evade_throttle(sampler, event);
	tick.time = ktime_get_mono_fast_ns();
	tick.weight_ns = next_period(event, tick.time);
	occupant = on_tick(&tick);
	if (occupant == COZ_OCCUPANT_NONE)
		note_vacancy(sampler, event, tick.time);
	else
		sampler->vacant_samples = 0;
	if (occupant == COZ_OCCUPANT_RUNNING)
		sampler->held_period_ns = 0;
}

void coz_sampler_hold(u64 now)
{
	struct sampler_cpu *sampler = this_cpu_ptr(&samplers);
	struct perf_event *event = running_event(sampler);

	if (!event || sampler->held_period_ns)
		return;
	sampler->held_period_ns = event->hw.sample_period;
	sampler->held_rest_ns = max_t(s64, hrtimer_get_expires(&event->hw.hrtimer) - now, 0);
}

void coz_sampler_resume(void)
{
	struct sampler_cpu *sampler = this_cpu_ptr(&samplers);
	struct perf_event *event;

	if (!sampler->held_period_ns)
		return;
	event = running_event(sampler);
	if (event) {
		event->hw.sample_period = sampler->held_period_ns;
		hrtimer_start(&event->hw.hrtimer, sampler->held_rest_ns,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
	sampler->held_period_ns = 0;
}

void coz_sampler_rearm(void)
{
	struct sampler_cpu *sampler = this_cpu_ptr(&samplers);

	if (sampler->vacant_samples == PATIENCE)
		coz_sampler_resume();
	sampler->vacant_samples = 0;
}

/* Our own timer is pinned, and so leads to this CPU's others. Hooks on them all would cost more. */
const struct hrtimer *coz_sampler_running_timer(void)
{
	const struct perf_event *event = READ_ONCE(this_cpu_ptr(&samplers)->event);
	const struct hrtimer_cpu_base *bases = event ? event->hw.hrtimer.base->cpu_base : NULL;

	for (int i = 0; bases && bases->cpu == smp_processor_id() && i < HRTIMER_BASE_MONOTONIC_SOFT;
	     i++) {
		if (bases->clock_base[i].running)
			return bases->clock_base[i].running;
	}
	return NULL;
}

void coz_sampler_rearm_here(void)
{
	unsigned long flags;

	local_irq_save(flags);
	coz_sampler_rearm();
	local_irq_restore(flags);
}

static void rearm_this_cpu(void *unused)
{
	coz_sampler_rearm();
}

void coz_sampler_rearm_cpu(unsigned int cpu)
{
	smp_call_function_single(cpu, rearm_this_cpu, NULL, true);
}

void coz_sampler_rearm_all(void)
{
	on_each_cpu(rearm_this_cpu, NULL, true);
}

/* Both of these run on @cpu itself, so nothing there is in the middle of using the event. */
static int start_cpu(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = COZ_SAMPLE_PERIOD_NS,
	};
	struct perf_event *event;

	per_cpu(samplers, cpu).restart = IRQ_WORK_INIT_HARD(on_restart);
	per_cpu(samplers, cpu).held_period_ns = 0;
	per_cpu(samplers, cpu).vacant_samples = 0;
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, NULL);
	if (!IS_ERR(event)) {
		WRITE_ONCE(per_cpu(samplers, cpu).event, event);
		/* A first sample that came before this line could not undo its throttle. */
		local_irq_disable();
		running_event(per_cpu_ptr(&samplers, cpu));
		local_irq_enable();
		return 0;
	}
	if (!READ_ONCE(hotplug_state))
		return PTR_ERR(event);
	/* An error would keep the CPU from coming online. */
	pr_warn("coz: CPU %u won't be sampled (error %pe)\n", cpu, event);
	return 0;
}

static int stop_cpu(unsigned int cpu)
{
	struct perf_event *event = xchg(&per_cpu(samplers, cpu).event, NULL);

	if (event)
		perf_event_release_kernel(event);
	irq_work_sync(&per_cpu(samplers, cpu).restart);
	return 0;
}

int coz_sampler_start(enum coz_occupant (*handler)(const struct coz_tick *tick))
{
	int state;

	on_tick = handler;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "coz:online", start_cpu, stop_cpu);
	if (state < 0)
		return state;
	WRITE_ONCE(hotplug_state, state);
	return 0;
}

void coz_sampler_stop(void)
{
	cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}
