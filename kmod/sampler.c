// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>

#include "capture.h"
#include "cost.h"
#include "lifecycle.h"
#include "member.h"
#include "pause.h"
#include "sampler.h"
#include "stack.h"
#include "state.h"
#include "trial.h"
#include "visit.h"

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

/* Too large for an interrupt's stack, and for a module's static per-CPU data. */
struct sampler_room {
	u64 sample[COZ_MAX_SAMPLE_WORDS];
	struct coz_stack_scratch scratch;
};

static DEFINE_PER_CPU(struct sampler_cpu, samplers);
static struct sampler_room __percpu *rooms;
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
 * Sets the next period, and returns the time that this sample stands for: the period that has
 * ended, and any that the timer will skip because it is late. The weights of a busy CPU thus add up
 * to its time exactly, and the first sample after idleness weighs no more than any other.
 */
static u32 next_period(struct perf_event *event, u64 now)
{
	u64 late = max_t(s64, now - hrtimer_get_expires(&event->hw.hrtimer), 0);
	u32 next = COZ_SAMPLE_PERIOD_NS - COZ_SAMPLE_JITTER_NS / 2 +
		   hash_64(now, ilog2(COZ_SAMPLE_JITTER_NS));
	u64 weight = event->hw.sample_period + div_u64(late, next) * next;

	event->hw.sample_period = next;
	return min_t(u64, weight, MAX_WEIGHT_NS);
}

static void credit_sample(struct coz_member *member, struct coz_sample *sample,
			  struct coz_tally *tally)
{
	struct coz_clock *clock = &member->clock;
	bool selected;
	u64 now;
	struct coz_trial *trial = coz_trial_running(member->session, &now);

	if (!trial)
		return;
	selected = coz_selects(&trial->selection, sample);
	sample->flags |= selected ? COZ_SAMPLE_SELECTED : 0;
	tally->selected_samples += selected;

	coz_clock_update(clock, &trial->epoch, now);
	/* Even if it is selected: to keep only those cut stacks would overstate the share. */
	if ((sample->flags & COZ_SAMPLE_CUT) && trial->selection.needs_user_frames) {
		tally->selected_ns += coz_meter_guess(&clock->meter, sample->weight_ns);
		coz_clock_skip_sample(clock, &trial->epoch, sample->weight_ns);
		/* The warm-up's time must not be credited later, inside the window. */
		if (READ_ONCE(trial->result.window) == COZ_WINDOW_UNOPENED)
			coz_meter_drop_unguessed(&clock->meter);
	} else {
		tally->selected_ns += selected ? sample->weight_ns + clock->meter.unguessed_ns : 0;
		coz_clock_sample(clock, &trial->epoch, sample->weight_ns, selected);
	}
	coz_pause_if_owing(member, &trial->epoch);
}

static void record_sample(struct coz_member *member, struct coz_sample *sample)
{
	struct coz_session *session = member->session;
	struct coz_session_cpu *cpu = this_cpu_ptr(session->cpus);

	coz_lifecycle_watch_code(member);

	cpu->tally.samples++;
	cpu->tally.sampled_ns += sample->weight_ns;
	if (sample->flags & COZ_SAMPLE_PROBE)
		cpu->tally.probe_ns += sample->weight_ns;
	credit_sample(member, sample, &cpu->tally);
	if ((sample->flags & COZ_SAMPLE_DEEP) && !(sample->flags & COZ_SAMPLE_SELECTED))
		cpu->tally.deep_ns += sample->weight_ns;
	coz_ring_write_sample(session->rings, &cpu->ring, &cpu->last_stack, sample);
	coz_points_poll_at_sample(member);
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
	struct sampler_room *room = this_cpu_ptr(rooms);
	struct coz_sample *sample = (struct coz_sample *)room->sample;
	struct coz_member *member = coz_member_find(current);

	evade_throttle(sampler, event);
	sample->time = ktime_get_mono_fast_ns();
	sample->weight_ns = next_period(event, sample->time);
	if (!member || !coz_state_takes_samples(member->session)) {
		note_vacancy(sampler, event, sample->time);
	} else {
		sampler->vacant_samples = 0;
		if (!member->clock.pausing) {
			sampler->held_period_ns = 0;
			coz_capture(sample, member, regs, &room->scratch);
			record_sample(member, sample);
			coz_cost_note_sample(member, sample,
					     hrtimer_get_expires(&event->hw.hrtimer));
		}
	}
	coz_points_catch_up();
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

void coz_sampler_rouse(void)
{
	struct sampler_cpu *sampler = this_cpu_ptr(&samplers);

	if (sampler->vacant_samples == PATIENCE)
		coz_sampler_resume();
	sampler->vacant_samples = 0;
}

void coz_sampler_rouse_here(void)
{
	unsigned long flags;

	local_irq_save(flags);
	coz_sampler_rouse();
	local_irq_restore(flags);
}

static void rouse_this_cpu(void *unused)
{
	coz_sampler_rouse();
}

void coz_sampler_rouse_cpu(unsigned int cpu)
{
	smp_call_function_single(cpu, rouse_this_cpu, NULL, true);
}

void coz_sampler_rouse_all(void)
{
	on_each_cpu(rouse_this_cpu, NULL, true);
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

int coz_sampler_start(void)
{
	int state;

	rooms = alloc_percpu(struct sampler_room);
	if (!rooms)
		return -ENOMEM;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "coz:online", start_cpu, stop_cpu);
	if (state < 0) {
		free_percpu(rooms);
		return state;
	}
	WRITE_ONCE(hotplug_state, state);
	return 0;
}

void coz_sampler_stop(void)
{
	cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
	free_percpu(rooms);
}
