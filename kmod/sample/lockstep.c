// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>
#include <asm/irq_regs.h>

#include "clock/pause.h"
#include "compat.h"
#include "sample/capture.h"
#include "sample/lockstep.h"

/* A CPU leaves the lockstep after this many steps with no member. Coming back takes time. */
#define PATIENCE	16

/* However slow a CPU turns out to be, its thread gets this many times as long as a step took. */
#define LEAST_RUN	2

struct stepper {
	struct hrtimer timer;
	struct coz_steps steps;
	u32 vacant_steps;
	u64 stepped;		/* when the last step began... */
	u64 held_ns;		/* ...and the pauses on this CPU until then */
	u32 session;		/* those are of this one */
};

static DEFINE_PER_CPU(struct stepper, steppers);

/* The time that members have had on this CPU since its last step, for which this one stands. */
static u32 weigh_step(struct stepper *stepper, const struct coz_member *member, u64 began)
{
	const struct coz_session *session = member->session;
	u64 held_ns = this_cpu_ptr(session->cpus)->held_ns;
	u64 from = stepper->stepped;

	if (stepper->session == session->id)
		from += held_ns - stepper->held_ns;
	else
		from = max(from, member->pause_counted);
	stepper->stepped = began;
	stepper->held_ns = held_ns;
	stepper->session = session->id;
	return min_t(u64, coz_elapsed(from, began), 2 * COZ_MAX_STEP_NS);
}

/* The step at @due found no member here. One that comes now has waited for others' hold. */
static void pass_step(struct stepper *stepper, u64 due)
{
	stepper->stepped = due + stepper->steps.hold_ns;
	stepper->session = 0;
}

static enum coz_activity look(struct coz_member *member, struct coz_live_experiment *experiment,
			      struct pt_regs *regs, u64 now)
{
	const struct coz_sample *sample = coz_capture(member, now, regs,
						      experiment->selection.needs_kernel_frames);

	if (coz_is_spinning(&experiment->selection, sample))
		return COZ_SPINNING;
	if ((sample->flags & COZ_SAMPLE_CUT) && experiment->selection.needs_user_frames)
		return COZ_UNKNOWN;
	return coz_selects(&experiment->selection, sample) ? COZ_SELECTED : COZ_WORKING;
}

static void take_step(struct stepper *stepper, struct coz_member *member,
		      struct coz_live_experiment *experiment, struct pt_regs *regs, u64 now)
{
	struct coz_epoch *epoch = &experiment->epoch;
	struct coz_clock *clock = &member->clock;
	/* The thread worked on while its timer was late, which on some CPUs it always is. */
	u64 began = now - epoch->steps.entry_ns;
	/* The way out can't be timed, and is like the way in. From the kernel there are two. */
	u32 exit_ns = (user_mode(regs) ? 1 : 2) * epoch->steps.entry_ns;
	enum coz_activity activity = look(member, experiment, regs, now);
	u8 quota = member->quota.number;
	u32 weight_ns;

	if (clock->epoch == epoch->id)
		began = max(began, clock->updated);
	coz_clock_update(clock, epoch, began);
	weight_ns = weigh_step(stepper, member, began);
	coz_clock_step(clock, epoch, weight_ns, activity);
	if (activity == COZ_SELECTED)
		coz_quota_note_gain(quota, epoch, clock);
	else if (activity == COZ_SPINNING)
		coz_quota_note_spin(&experiment->quotas[quota], clock,
				    weight_ns + epoch->steps.hold_ns);
	clock->paid += exit_ns;
	clock->saved_ns += exit_ns;
	stepper->stepped += exit_ns;
	coz_pause_for_step(member, experiment, user_mode(regs));
}

/* In the timer's hard interrupt. */
static enum hrtimer_restart on_step(struct hrtimer *timer)
{
	struct stepper *stepper = container_of(timer, struct stepper, timer);
	struct coz_member *member = coz_member_find(current);
	struct coz_live_experiment *experiment = NULL;
	struct pt_regs *regs = get_irq_regs();
	u64 now = ktime_get_mono_fast_ns();
	u64 due = hrtimer_get_expires(timer);

	/* Its CPU has gone offline, and the timer has been moved. */
	if (stepper != this_cpu_ptr(&steppers) || !regs)
		return HRTIMER_NORESTART;
	if (member && coz_may_pause(current))
		experiment = coz_experiment_at(member->session, now);
	if (!experiment || !coz_in_lockstep(&experiment->epoch)) {
		if (member || ++stepper->vacant_steps > PATIENCE)
			return HRTIMER_NORESTART;
		pass_step(stepper, due);
	} else {
		stepper->vacant_steps = 0;
		stepper->steps = experiment->epoch.steps;
		if (!member->clock.pausing)
			take_step(stepper, member, experiment, regs, now);
	}
	now = ktime_get_mono_fast_ns();
	now += LEAST_RUN * min_t(u64, coz_elapsed(due, now), COZ_MAX_STEP_NS);
	hrtimer_set_expires(timer, coz_steps_next(stepper->steps.period_ns, now));
	return HRTIMER_RESTART;
}

void coz_lockstep_arm(const struct coz_steps *steps, u64 now)
{
	struct stepper *stepper = this_cpu_ptr(&steppers);
	u64 due;

	lockdep_assert_irqs_disabled();
	if (hrtimer_active(&stepper->timer))
		return;
	due = coz_steps_next(steps->period_ns, now);
	stepper->steps = *steps;
	stepper->vacant_steps = 0;
	pass_step(stepper, due - steps->period_ns);
	hrtimer_start(&stepper->timer, due, HRTIMER_MODE_ABS_PINNED_HARD);
}

void coz_lockstep_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(&per_cpu(steppers, cpu).timer, on_step, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
}

void coz_lockstep_stop(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu(steppers, cpu).timer);
}
